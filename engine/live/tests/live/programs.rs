//! A user's program changes as a whole, or not at all.

use vulkiln_device::Pipeline;
use vulkiln_live::{Event, LivePipeline, UserProgram};

use crate::Bench;
use crate::hosting::{color_pass, shadow_pass, surface};

pub const FILE: &str = "main.surface";
const HOOK: &str = "void vertex(inout vec4 p) { p.x += 1.5; }";

pub struct Material {
    pub program: UserProgram,
    pub color: LivePipeline,
    shadow: LivePipeline,
}

impl Material {
    pub fn request(bench: &mut Bench, text: &str) -> Self {
        bench.write(FILE, text);
        let program = bench.pipelines.program(bench.path(FILE));
        let color = color_pass(&mut bench.pipelines, &program, 0);
        Self { shadow: shadow_pass(&mut bench.pipelines, &program), color, program }
    }

    pub fn start(bench: &mut Bench, text: &str) -> Self {
        let material = Self::request(bench, text);
        bench.pipelines.wait().unwrap();
        material
    }

    /// What a frame would draw with.
    fn drawn(&self, bench: &Bench) -> [Option<Pipeline>; 2] {
        [&self.color, &self.shadow].map(|pipeline| bench.pipelines.get(pipeline).cloned())
    }

    /// Saves, and runs frames until that is confirmed. Says whether only numbers changed.
    pub fn reload(&self, bench: &mut Bench, text: &str) -> bool {
        bench.events.clear();
        bench.write(FILE, text);
        bench.run_until(|bench| self.drawn(bench)[0].is_some() && bench.reloads() > 0);
        bench.events.iter().any(|event| matches!(event, Event::Reloaded { numbers_only: true, .. }))
    }
}

#[test]
fn a_pragma_changes_the_outline_and_all_pipelines_in_one_frame() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &surface("", "0.5"));
    for modes in ["blend no_shadow", "mask", "blend no_shadow", "mask"] {
        let before = material.drawn(&bench);
        bench.write(FILE, surface(&format!("#pragma surface {modes}"), "0.5"));
        bench.run_until(|bench| {
            let ([color, shadow], outline) = (material.drawn(bench), material.program.outline().unwrap());
            let arrived = outline.surface.blend == modes.contains("blend");
            assert_eq!((color != before[0], shadow.is_none()), (arrived, outline.surface.no_shadow));
            assert!(color.is_some() && bench.pipelines.is_built(&material.shadow));
            arrived
        });
    }
}

#[test]
fn a_hook_changes_a_pass_that_is_off_screen_along_with_the_outline() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &surface("", "0.5"));
    let [color, shadow] = material.drawn(&bench);
    (0..3).for_each(|_| bench.frame());
    bench.write(FILE, surface(HOOK, "0.5"));
    bench.run_until(|bench| {
        bench.pipelines.is_built(&material.color) && material.program.outline().unwrap().defines("vertex")
    });
    assert!(material.drawn(&bench)[1] != shadow && color.is_some());
}

#[test]
fn a_save_that_breaks_one_variant_changes_none() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &surface("uniform float gain = 1.0;", "gain"));
    let before = material.drawn(&bench);
    let faults = [
        ("#pragma surface blend\nuniform float gain = 2.0;\nvoid vertex(inout vec4 p) { p = dFdx(p); }", "dFdx"),
        ("#pragma surface blend shiny\nuniform float gain = 2.0;", "shiny"),
        ("#pragma surface no_shadow\nuniform float gain = oops;", "oops"),
    ];
    for (text, error) in faults {
        bench.write(FILE, surface(text, "gain * gain"));
        bench.run_until(|bench| {
            assert_eq!(material.drawn(bench), before);
            bench.errors().iter().any(|text| text.contains(error)) && bench.pipelines.is_idle()
        });
        assert_eq!(material.program.outline().unwrap().surface, Default::default());
        assert_eq!((material.program.value("gain"), bench.reloads()), (Some(1.0.into()), 0));
        assert!(bench.pipelines.wait().is_ok());
    }
    material.reload(&mut bench, &surface("uniform float gain = 3.0;", "gain"));
    assert_eq!((material.program.value("gain"), bench.errors().len()), (Some(3.0.into()), 0));
}

#[test]
fn a_variant_asked_for_while_the_file_is_broken_is_built_from_the_last_good_text() {
    let mut bench = Bench::new();
    bench.write("part.glsl", "const float PART = 0.25;");
    let material = Material::start(&mut bench, &surface("#include \"part.glsl\"", "PART"));
    bench.write("part.glsl", "oops");
    bench.expect_error("part.glsl");
    let late = color_pass(&mut bench.pipelines, &material.program, 1);
    bench.pipelines.wait().unwrap();
    let first = bench.pipelines.get(&late).cloned();
    assert!(first.is_some() && bench.errors().len() == 1);
    bench.write("part.glsl", "#define PART sin(c.x)");
    bench.run_until(|bench| bench.pipelines.get(&late) != first.as_ref() && bench.errors().is_empty());
}

#[test]
fn a_program_that_starts_broken_recovers() {
    for broken in ["#pragma surface shiny", "oops"] {
        let mut bench = Bench::new();
        let material = Material::request(&mut bench, &surface(broken, "0.5"));
        assert!(bench.pipelines.wait().is_err() && !bench.pipelines.is_built(&material.color));
        material.reload(&mut bench, &surface("#pragma surface blend", "0.5"));
        assert!(material.program.outline().unwrap().surface.blend && bench.pipelines.wait().is_ok());
    }
}

#[test]
fn numbers_defaults_and_comments_build_no_pipeline() {
    let text = |default, number, hook| {
        let before = format!("// {number}\nuniform float gain = {default:?};\n{}", HOOK.replace("1.5", hook));
        surface(&before, format!("gain * {number:?}, 0.5, {number:?}, 1.0"))
    };
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &text(1.0, 0.5, "1.5"));
    let built = bench.built();
    for (default, number, hook) in [(1.0, 0.25, "1.5"), (2.0, 0.0, "0.0"), (2.0, 1.0, "1.0"), (0.0, 0.5, "77.25")] {
        let data = material.program.parameters().unwrap().data.clone();
        assert!(material.reload(&mut bench, &text(default, number, hook)));
        assert_ne!(material.program.parameters().unwrap().data, data);
    }
    assert_eq!(bench.built(), built);
    assert!(!material.reload(&mut bench, &surface("", "sin(c.x)")));
}

#[test]
fn a_code_change_builds_only_the_pipelines_whose_code_it_changes() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &surface("", "0.5"));
    let built = bench.built();
    material.reload(&mut bench, &surface("", "sin(c.x)"));
    bench.pipelines.wait().unwrap();
    assert_eq!(bench.built(), built + 1);
}

#[test]
fn a_save_that_a_frame_rejects_takes_its_outline_and_defaults_back() {
    let mut bench = Bench::new();
    let material = Material::start(&mut bench, &surface("uniform float gain = 1.0;", "gain"));
    let before = material.drawn(&bench);
    bench.write(FILE, surface("#pragma surface blend no_shadow\nuniform float gain = 2.0;", "gain"));
    bench.run_until(|bench| material.drawn(bench) != before);
    assert!(bench.pipelines.reject_reloaded(&"it does not fit"));
    let late = color_pass(&mut bench.pipelines, &material.program, 0);
    bench.pipelines.wait().unwrap();
    assert_eq!((material.drawn(&bench), material.program.value("gain")), (before.clone(), Some(1.0.into())));
    assert!(!material.program.outline().unwrap().surface.blend && bench.pipelines.get(&late) == before[0].as_ref());
    material.reload(&mut bench, &surface("uniform float gain = 3.0;", "gain"));
    assert_eq!((material.program.value("gain"), bench.errors().len()), (Some(3.0.into()), 0));
}

#[test]
fn programs_are_listed_once_for_as_long_as_they_are_used() {
    let mut bench = Bench::new();
    let Material { program, color, shadow } = Material::start(&mut bench, &surface("", "0.5"));
    bench.write("folder/other", "");
    assert_eq!(bench.pipelines.program(bench.path("folder/..").join(FILE)), program);
    drop((program, shadow));
    bench.frame();
    assert!(bench.pipelines.programs().iter().map(UserProgram::path).eq([bench.path(FILE)]));
    drop(color);
    bench.frame();
    assert_eq!((bench.pipelines.programs().len(), bench.device.object_counts().pipelines), (0, 0));
}
