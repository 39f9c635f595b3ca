//! One pixel's steps.

use super::*;

const HOST: &str = "#version 460
    layout(location = 0) out vec4 result;
    float offered(float x) { float hidden = x; return hidden; }
    #pragma export offered
    vec4 paint(vec2 pixel);
    void main() { result = paint(gl_FragCoord.xy); }";

const GUEST: &str = "struct Ray { vec2 place; float travelled; };
float total = 1.0;
float twice(float x) { return 2.0 * x; }
vec4 paint(vec2 pixel) {
    Ray ray = Ray(pixel, 0.0);
    float d = offered(dFdx(pixel.x));
    for (int i = 0; i < 2; i++) {
        float d = twice(float(i));
        ray.place.y += d;
    }
    if (pixel.x > 3.0) total = sqrt(d - pixel.x);
    return vec4(ray.place, total, 1.0);
}";

fn trace(guest: &str, pixel: [u32; 2]) -> Trace {
    let subject = Subject::hosted(Source::new("host.frag", HOST), Source::new("guest.glsl", guest)).traced(true);
    let kernel = Kernel::new(Compiler::new().compile_registers(subject, &Options::new(), &mut NoIncludes).unwrap());
    kernel.trace(kernel.bindings().loop_budget(300_000), pixel, &|_, _| {}).unwrap()
}

fn describe(step: Step<'_>) -> String {
    let value = step.value().map(|value| format!(" = {value}")).unwrap_or_default();
    format!("{} {:?} {}{value}", step.place().line, step.kind(), step.name()).trim_end().to_owned()
}

fn find(trace: &Trace, text: &str) -> usize {
    trace.steps().position(|step| describe(step) == text).unwrap()
}

#[test]
fn a_trace_has_each_step_of_the_guest_for_its_own_pixel_and_none_of_the_host() {
    let trace = trace(GUEST, [2, 5]);
    let pass = |pass: u32, y: f32| {
        let i = pass - 1;
        format!(
            "7 Condition i < 2 = true\n7 Pass({pass})\n8 Call twice\n3 Enter twice\n3 Parameter x = {i}.0\n\
            3 Return twice = {0}.0\n8 Declaration d = {0}.0\n9 Assignment ray.place = (2.5, {y})\n7 Assignment i = {pass}",
            2 * i
        )
    };
    let expected = format!(
        "4 Enter paint\n4 Parameter pixel = (2.5, 5.5)\n5 Declaration ray = {{place: (2.5, 5.5), travelled: 0.0}}\n\
        6 Call offered\n6 Declaration d = 1.0\n7 Declaration i = 0\n7 Loop\n{}\n{}\n7 Condition i < 2 = false\n\
        11 Condition pixel.x > 3.0 = false\n12 Return paint = (2.5, 7.5, 1.0, 1.0)",
        pass(1, 5.5),
        pass(2, 7.5)
    );
    assert_eq!(trace.steps().map(describe).collect::<Vec<_>>().join("\n"), expected);
    assert_eq!(
        (trace.outputs().floats(0, &trace.program().outputs()[0]), trace.first_non_finite()),
        ([2.5, 7.5, 1.0, 1.0], None)
    );
}

#[test]
fn variables_follow_scopes_and_calls() {
    let trace = trace(GUEST, [3, 5]);
    let seen = |at| trace.variables(at).iter().map(|it| format!("{} = {}", it.0, it.1)).collect::<Vec<_>>().join("; ");
    let outer = "pixel = (3.5, 5.5); ray.place = (3.5, 7.5); ray.travelled = 0.0";
    assert_eq!(seen(find(&trace, "9 Assignment ray.place = (3.5, 7.5)")), format!("{outer}; d = 2.0; i = 1"));
    assert_eq!(seen(trace.steps().len() - 1), format!("total = NaN; {outer}; d = 1.0"));
    assert_eq!(seen(find(&trace, "3 Return twice = 2.0")), "x = 1.0");
}

#[test]
fn steps_go_over_out_of_and_through() {
    let trace = trace(GUEST, [2, 5]);
    let (call, inside, after) =
        (find(&trace, "8 Call twice"), find(&trace, "3 Parameter x = 0.0"), find(&trace, "8 Declaration d = 0.0"));
    assert_eq!([trace.step_over(call, true), trace.step_out(inside, true)], [Some(after); 2]);
    assert_eq!([trace.step_over(after, false), trace.step_out(inside, false)], [Some(call); 2]);
    assert_eq!(
        (trace.step_again(after, true), trace.step_again(after, false)),
        (Some(find(&trace, "8 Declaration d = 2.0")), None)
    );
    assert_eq!(trace.calls(inside), [0, call + 1]);
}

#[test]
fn the_first_nan_is_the_operation_that_made_it_even_behind_an_infinity() {
    let trace = trace(&GUEST.replace("Ray(pixel, 0.0)", "Ray(pixel, 1.0 / (pixel.y - 5.5))"), [3, 5]);
    let [infinity, nan] =
        [trace.first_non_finite(), trace.first_nan()].map(|index| trace.step(index.unwrap()).unwrap());
    assert_eq!(
        [infinity, nan].map(describe),
        ["5 NonFinite 1.0 / (pixel.y - 5.5) = inf", "11 NonFinite sqrt(d - pixel.x) = NaN"]
    );
    assert_eq!(
        nan.operands().iter().map(|it| format!("{} = {}", it.0, it.1)).collect::<Vec<_>>(),
        ["d - pixel.x = -2.5"]
    );
}

#[test]
fn an_endless_loop_leaves_a_trace_that_is_cut() {
    let trace = trace("vec4 paint(vec2 pixel) { while (pixel.x > 0.0) pixel.y += 1.0; return vec4(1); }", [0, 0]);
    assert!(trace.is_cut() && trace.steps().len() == Trace::MOST_STEPS);
    assert!(matches!(trace.fault().unwrap().cause(), Cause::EndlessLoop { .. }));
}
