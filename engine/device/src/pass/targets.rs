//! What a render pass draws into.

use std::fmt;

use super::MAX_COLORS;
use crate::driver::{Attachment, RawView, Rendering, Subresources, Uses, ViewKind};
use crate::error::ensure;
use crate::tracking::Use;
use crate::{Device, Format, Result, TextureUsage, TextureView};

/// A render pass's name and targets. All targets have the same size, layers and samples.
#[derive(Clone, Debug)]
#[must_use]
pub struct RenderTargets<'a> {
    pub(super) name: &'a str,
    colors: [Option<Target>; MAX_COLORS],
    color_count: usize,
    depth: Option<Target>,
    /// Whether it is meant to have no targets.
    only_captures: bool,
}

impl<'a> RenderTargets<'a> {
    /// A pass with no targets yet. Its name shows in errors, timings and debuggers.
    pub fn new(name: &'a str) -> Self {
        Self { name, colors: [None; MAX_COLORS], color_count: 0, depth: None, only_captures: false }
    }

    pub(super) fn none(name: &'a str) -> Self {
        Self { only_captures: true, ..Self::new(name) }
    }

    /// Adds the next colour target.
    pub fn color(mut self, target: ColorTarget) -> Self {
        if let Some(slot) = self.colors.get_mut(self.color_count) {
            *slot = Some(target.0);
        }
        self.color_count += 1;
        self
    }

    pub(super) fn color_views(&self) -> [Option<TextureView>; MAX_COLORS] {
        self.colors.map(|target| Some(target?.view))
    }

    /// The depth target, unless the pass lets its contents go.
    pub(super) fn stored_depth(&self) -> Option<TextureView> {
        self.depth.filter(|target| target.store).map(|target| target.view)
    }

    /// Sets the depth target.
    pub fn depth(mut self, target: DepthTarget) -> Self {
        self.depth = Some(target.0);
        self
    }
}

/// What a target holds when its pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load<T> {
    /// This value.
    Clear(T),
    /// What it held before.
    Keep,
    /// Anything, since the pass covers it.
    Discard,
}

#[derive(Clone, Copy, Debug)]
struct Target {
    view: TextureView,
    load: Load<[f32; 4]>,
    store: bool,
    read_only: bool,
    resolve: Option<TextureView>,
}

impl Target {
    fn new(view: impl Into<TextureView>, load: Load<[f32; 4]>) -> Self {
        Self { view: view.into(), load, store: true, read_only: false, resolve: None }
    }
}

/// A colour target: the first mip of a view.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ColorTarget(Target);

impl ColorTarget {
    /// A target that starts as `load` says.
    pub fn new(view: impl Into<TextureView>, load: Load<[f32; 4]>) -> Self {
        Self(Target::new(view, load))
    }

    /// Starts with a linear colour. Integer formats take it rounded.
    pub fn clear(view: impl Into<TextureView>, color: [f32; 4]) -> Self {
        Self::new(view, Load::Clear(color))
    }

    /// Starts with what it holds.
    pub fn keep(view: impl Into<TextureView>) -> Self {
        Self::new(view, Load::Keep)
    }

    /// Starts with anything, for a pass that writes every pixel.
    pub fn overwrite(view: impl Into<TextureView>) -> Self {
        Self::new(view, Load::Discard)
    }

    /// Averages the samples into a target with one sample when the pass ends.
    pub fn resolve(self, into: impl Into<TextureView>) -> Self {
        Self(Target { resolve: Some(into.into()), ..self.0 })
    }

    /// Lets the contents go when the pass ends.
    pub fn discard(self) -> Self {
        Self(Target { store: false, ..self.0 })
    }
}

/// A depth target: the first mip of a view.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DepthTarget(Target);

impl DepthTarget {
    /// Starts with a depth from 0 to 1, and a stencil of 0.
    pub fn clear(view: impl Into<TextureView>, depth: f32) -> Self {
        Self(Target::new(view, Load::Clear([depth, 0.0, 0.0, 0.0])))
    }

    /// Starts with what it holds.
    pub fn keep(view: impl Into<TextureView>) -> Self {
        Self(Target::new(view, Load::Keep))
    }

    /// Is tested against but not written, so shaders in the pass can sample it too.
    pub fn read_only(view: impl Into<TextureView>) -> Self {
        Self(Target { read_only: true, ..Target::new(view, Load::Keep) })
    }

    /// Copies each texel's first sample into a target with one sample when the pass ends.
    pub fn resolve(self, into: impl Into<TextureView>) -> Self {
        Self(Target { resolve: Some(into.into()), ..self.0 })
    }

    /// Lets the contents go when the pass ends.
    pub fn discard(self) -> Self {
        Self(Target { store: false, ..self.0 })
    }
}

/// What a pipeline and a pass must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TargetFormats {
    colors: [Option<Format>; MAX_COLORS],
    depth: Option<Format>,
    samples: u32,
}

impl TargetFormats {
    pub fn new(mut colors: impl Iterator<Item = Format>, depth: Option<Format>, samples: u32) -> Self {
        Self { colors: std::array::from_fn(|_| colors.next()), depth, samples }
    }

    pub fn is_empty(&self) -> bool {
        self.colors[0].is_none() && self.depth.is_none()
    }
}

impl fmt::Display for TargetFormats {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "colours {:?}, ", self.colors.iter().flatten().collect::<Vec<_>>())?;
        match self.depth {
            Some(depth) => write!(formatter, "depth {depth:?}")?,
            None => formatter.write_str("no depth")?,
        }
        write!(formatter, " and a sample count of {}", self.samples)
    }
}

/// The width, height, layers and samples of a target.
type Extent = [u32; 4];

impl Device {
    /// Checks the targets and adds them to the scope.
    pub(super) fn attach(&mut self, targets: &RenderTargets<'_>) -> Result<(Rendering, TargetFormats)> {
        let limits = self.capabilities().limits;
        let most = limits.color_targets.min(MAX_COLORS as u32);
        ensure!(targets.color_count <= most as usize, Unsupported, "this GPU allows {most} colour targets");
        let (mut rendering, mut extent) = (Rendering::default(), None);
        for (target, attachment) in targets.colors.iter().flatten().zip(&mut rendering.colors) {
            *attachment = Some(self.attach_one(target, false, &mut extent)?);
        }
        rendering.depth = targets.depth.map(|target| self.attach_one(&target, true, &mut extent)).transpose()?;
        let [width, height, layers, samples] = extent
            .or(targets.only_captures.then_some([1; 4]))
            .ok_or_else(|| crate::Error::Misuse("there is no target".into()))?;
        ensure!(
            layers <= limits.target_layers,
            Unsupported,
            "this GPU can render to {} layers at once",
            limits.target_layers
        );
        (rendering.size, rendering.layers) = ([width, height], layers);
        let colors = rendering.colors.iter().flatten().map(|color| color.format);
        let formats = TargetFormats::new(colors, rendering.depth.map(|depth| depth.format), samples);
        Ok((rendering, formats))
    }

    fn attach_one(&mut self, target: &Target, depth: bool, common: &mut Option<Extent>) -> Result<Attachment> {
        let &Target { load, store, read_only, .. } = target;
        let uses = if read_only {
            Uses::DEPTH_READ
        } else if depth {
            Uses::DEPTH_TARGET
        } else {
            Uses::COLOR_TARGET
        };
        let (view, format, extent) = self.target_view(target.view, uses)?;
        let resolve = target.resolve.map(|view| self.target_view(view, uses)).transpose()?;

        let name = &self.texture(target.view.texture)?.name;
        let kind = if depth { "depth" } else { "colour" };
        ensure!(format.has_depth() == depth, Misuse, "texture `{name}` is {format:?}, which cannot be a {kind} target");
        let common = *common.get_or_insert(extent);
        ensure!(
            extent == common,
            Misuse,
            "target `{name}` has width, height, layers and samples {extent:?}, but the first has {common:?}"
        );
        if let (true, Load::Clear([value, ..])) = (depth, load) {
            ensure!(
                (0.0..=1.0).contains(&value),
                Misuse,
                "target `{name}` cannot be cleared to a depth outside 0 to 1"
            );
        }
        if let Some((_, into_format, into_extent)) = resolve {
            ensure!(
                extent[3] > 1
                    && !read_only
                    && into_format == format
                    && into_extent == [extent[0], extent[1], extent[2], 1],
                Misuse,
                "target `{name}` must be written with several samples, and resolve into the same format and size with one"
            );
        }
        Ok(Attachment {
            view,
            format,
            load,
            store,
            read_only,
            local_read: false,
            resolve: resolve.map(|resolve| resolve.0),
        })
    }

    fn target_view(&mut self, view: TextureView, uses: Uses) -> Result<(RawView, Format, Extent)> {
        let (slot, range) = self.resolve_view(view, TextureUsage::TARGET)?;
        let (info, range) = (slot.info, Subresources { mips: 1, ..range });
        let [width, height, _] = info.mip_size(range.first_mip);
        self.add_use(Use::Texture(view.texture, range, uses))?;
        let kind = if range.layers == 1 { ViewKind::D2 } else { ViewKind::D2Array };
        Ok((self.raw_view(view.texture, kind, range, true)?, info.format, [width, height, range.layers, info.samples]))
    }
}
