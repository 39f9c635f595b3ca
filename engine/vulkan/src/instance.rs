//! The loader, the instance and validation.

use std::ffi::{CStr, c_void};
use std::io::Write;
use std::sync::Arc;

use ash::{ext, khr, vk};
use raw_window_handle::RawDisplayHandle;
use vulkiln_device::{Error, Result};

use crate::convert::{Check, error};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub has_debug_utils: bool,
    /// The version of the specification that the validation layer knows, if that is on.
    pub layer_version: Option<u32>,
    messenger: vk::DebugUtilsMessengerEXT,
}

pub(crate) fn load() -> Result<ash::Entry> {
    // SAFETY: the system's Vulkan loader is trusted, and each instance keeps its entry alive.
    unsafe { ash::Entry::load() }.map_err(|error| Error::NoLoader(error.to_string()))
}

/// The version of the specification that the validation layer knows, if that is installed.
pub(crate) fn validation_layer(entry: &ash::Entry) -> Option<u32> {
    // SAFETY: the call has no preconditions.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }.unwrap_or_default();
    layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)).map(|layer| layer.spec_version)
}

pub(crate) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

impl Instance {
    pub fn new(validation: Option<bool>, display: Option<RawDisplayHandle>) -> Result<Arc<Self>> {
        let entry = load()?;
        let layer_version = validation.unwrap_or(cfg!(debug_assertions)).then(|| validation_layer(&entry)).flatten();
        let validate = layer_version.is_some();
        if validation == Some(true) && !validate {
            return Err(Error::Unavailable(
                "validation was asked for, but Vulkan's validation layer is not installed".into(),
            ));
        }
        let offered = offered_extensions(&entry, validate)?;
        let mut extensions = display.map_or(Ok(Vec::new()), |display| window_extensions(display, &offered))?;
        let mut enable = |name: &'static CStr| lists(&offered, name).then(|| extensions.push(name)).is_some();
        let has_debug_utils = enable(ext::debug_utils::NAME);
        let portability = enable(khr::portability_enumeration::NAME);
        // The layer reads these either way, and a loader older than the extension refuses to enable it.
        let has_settings = validate && lists(&offered, ext::layer_settings::NAME);
        let has_features = validate && !has_settings && enable(ext::validation_features::NAME);

        let application = vk::ApplicationInfo::default().engine_name(c"Vulkiln").api_version(vk::API_VERSION_1_3);
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&extensions)
            .enabled_layer_names(&layers[..usize::from(validate)]);
        if portability {
            info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        // Newer layers take settings by name, and older ones a list of features.
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(turn_on);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let features = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&features);
        if has_settings {
            info = info.push_next(&mut settings);
        } else if has_features {
            info = info.push_next(&mut features);
        }
        // SAFETY: all that `info` points to outlives the call, and every name in it was listed by the loader.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER | vk::Result::ERROR_INITIALIZATION_FAILED => Error::NoDriver,
            other => error(other),
        })?;
        let mut instance =
            Self { entry, raw, has_debug_utils, layer_version, messenger: vk::DebugUtilsMessengerEXT::null() };
        if validate && has_debug_utils {
            instance.listen()?;
        }
        Ok(Arc::new(instance))
    }

    fn listen(&mut self) -> Result<()> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(report));
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and the callback needs no state.
        self.messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }.check()?;
        Ok(())
    }
}

fn offered_extensions(entry: &ash::Entry, validate: bool) -> Result<Vec<vk::ExtensionProperties>> {
    let mut offered = Vec::new();
    for layer in [None, Some(VALIDATION_LAYER)].into_iter().take(1 + usize::from(validate)) {
        // SAFETY: the layer, if any, is installed.
        offered.extend(unsafe { entry.enumerate_instance_extension_properties(layer) }.check()?);
    }
    Ok(offered)
}

fn window_extensions(display: RawDisplayHandle, offered: &[vk::ExtensionProperties]) -> Result<Vec<&'static CStr>> {
    let names = ash_window::enumerate_required_extensions(display)
        .map_err(|_| Error::Unavailable("Vulkan cannot draw to this kind of window".into()))?;
    // SAFETY: these point to static strings that end in zero.
    let names: Vec<_> = names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
    match names.iter().find(|name| !lists(offered, name)) {
        // Every driver that can draw at all has the first one.
        Some(&name) if name == khr::surface::NAME => Err(Error::NoDriver),
        Some(name) => Err(Error::Unavailable(format!(
            "no Vulkan driver can draw to this kind of window: none has {}",
            name.to_string_lossy()
        ))),
        None => Ok(names),
    }
}

fn turn_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static ON: vk::Bool32 = vk::TRUE;
    let setting = vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name);
    // ash's setter counts bytes, where Vulkan counts values.
    vk::LayerSettingEXT {
        ty: vk::LayerSettingTypeEXT::BOOL32,
        value_count: 1,
        p_values: (&raw const ON).cast(),
        ..setting
    }
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes data that is valid during the call.
    let texts = unsafe { data.as_ref().map(|data| [data.message_id_name_as_c_str(), data.message_as_c_str()]) };
    let [id, message] = texts.unwrap_or_default().map(|text| text.unwrap_or_default().to_string_lossy());
    // `eprintln!` could panic, which must not unwind into the layer.
    let _ = writeln!(std::io::stderr(), "Vulkan validation: {id}: {message}");
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each device and surface holds the instance, so none is left.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                ext::debug_utils::Instance::new(&self.entry, &self.raw)
                    .destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
