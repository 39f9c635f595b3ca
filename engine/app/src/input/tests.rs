use super::*;

#[test]
fn a_tap_between_two_updates_is_seen_once() {
    let mut input = Input::default();
    input.apply(InputEvent::Press(Key::Space.into()));
    input.apply(InputEvent::Release(Key::Space.into()));
    assert!(input.pressed(Key::Space) && input.released(Key::Space) && !input.down(Key::Space));
    input.end_update();
    assert!(!input.pressed(Key::Space) && !input.released(Key::Space));
}

#[test]
fn key_repeat_is_no_new_press_and_losing_focus_releases() {
    let mut input = Input::default();
    input.apply(InputEvent::Press(Key::W.into()));
    input.end_update();
    input.apply(InputEvent::Press(Key::W.into()));
    assert!(input.down(Key::W) && !input.pressed(Key::W));
    input.apply(InputEvent::FocusLost);
    assert!(!input.down(Key::W) && input.released(Key::W));
}

#[test]
fn only_motion_with_a_button_down_is_a_drag() {
    let mut input = Input::default();
    input.apply(InputEvent::Pointer(Vec2::ZERO));
    input.apply(InputEvent::Pointer(Vec2::new(100.0, 0.0)));
    input.apply(InputEvent::Press(Button::Left.into()));
    input.apply(InputEvent::Pointer(Vec2::new(110.0, 5.0)));
    input.apply(InputEvent::Release(Button::Left.into()));
    input.apply(InputEvent::Pointer(Vec2::ZERO));
    assert_eq!(input.drag(), Vec2::new(10.0, 5.0));
}

fn send(input: &mut Input, events: impl IntoIterator<Item = InputEvent>) {
    events.into_iter().for_each(|event| input.apply(event));
}

fn press(control: impl Into<Control>) -> InputEvent {
    InputEvent::Press(control.into())
}

fn release(control: impl Into<Control>) -> InputEvent {
    InputEvent::Release(control.into())
}

/// Runs a frame, and returns what each step and then the update saw.
fn frame<T>(input: &mut Input, steps: usize, look: impl Fn(&Input) -> T) -> Vec<T> {
    let mut seen = Vec::new();
    for _ in 0..steps {
        input.begin_step();
        seen.push(look(input));
        input.end_step();
    }
    seen.push(look(input));
    input.end_update();
    seen
}

#[test]
fn steps_and_updates_each_see_everything_once_however_they_interleave() {
    let look = |input: &Input| (input.pressed("jump"), input.released(Key::Space), input.motion().x, input.scroll());
    let (all, nothing) = ((true, true, 3.0, 2.0), (false, false, 0.0, 0.0));
    let tap = || [press(Key::Space), release(Key::Space), InputEvent::Motion(Vec2::X * 3.0), InputEvent::Scroll(2.0)];
    let mut input = Input::default();
    input.bind("jump", Key::Space);
    send(&mut input, tap());
    assert_eq!(frame(&mut input, 0, look), [all]);
    assert_eq!(frame(&mut input, 0, look), [nothing]);
    assert_eq!(frame(&mut input, 2, look), [all, nothing, nothing]);
    send(&mut input, tap());
    assert_eq!(frame(&mut input, 3, look), [all, nothing, nothing, all]);
    send(&mut input, tap());
    input.forget_step_input();
    assert_eq!(frame(&mut input, 1, look), [nothing, all]);
}

#[test]
fn two_controls_on_an_action_give_one_press_and_one_release() {
    let mut input = Input::default();
    input.bind("jump", (Key::Space, Pad::South));
    for (event, expected) in [
        (press(Key::Space), [true, true, false]),
        (press(Pad::South), [false, true, false]),
        (release(Key::Space), [false, true, false]),
        (InputEvent::FocusLost, [false, false, true]),
        (InputEvent::PadValue(0, Pad::North, 1.0), [false; 3]),
    ] {
        input.apply(event);
        assert_eq!([input.pressed("jump"), input.down("jump"), input.released("jump")], expected);
        input.end_update();
    }
    assert!(!input.down("jmup") && !input.pressed("jmup"));
    assert_eq!(Vec::from_iter(input.actions.unknown.lock().unwrap().iter()), ["jmup"]);
}

#[test]
fn a_stick_has_a_round_dead_zone_and_no_vector_is_longer_than_one() {
    let mut input = Input::default();
    // A length of 0.575 is half way from 0.15 to 1.
    for (position, expected) in [
        ([0.1, -0.1], [0.0, 0.0]),
        ([0.345, -0.46], [0.3, -0.4]),
        ([-3.0, 4.0], [-0.6, 0.8]),
        ([f32::NAN, 1.0], [0.0, 0.0]),
        ([f32::INFINITY, 1.0], [0.0, 0.0]),
    ] {
        input.apply(InputEvent::PadStick(0, Stick::Left, position.into()));
        assert!(input.stick(Stick::Left).abs_diff_eq(expected.into(), 1e-6), "{position:?}");
    }
    send(&mut input, [press(Key::W), press(Key::D)]);
    assert!(input.vector(Key::A, Key::D, Key::S, Key::W).abs_diff_eq(Vec2::splat(0.5f32.sqrt()), 1e-6));
}

#[test]
fn a_trembling_trigger_is_one_press() {
    let mut input = Input::default();
    let presses = [0.3, 0.6, 0.5, 0.6, 0.3, 0.6].map(|value| {
        input.apply(InputEvent::PadValue(0, Pad::RightTrigger, value));
        frame(&mut input, 0, |input| input.pressed(Pad::RightTrigger))[0]
    });
    assert_eq!(presses, [false, true, false, false, false, true]);
}

#[test]
fn gamepads_are_told_apart_and_unplugging_releases() {
    let mut input = Input::default();
    send(&mut input, [InputEvent::PadConnected(1, "Second".into()), press(Pad::South.on(1)), press(Pad::East)]);
    assert!(input.down(Pad::South) && input.down(Pad::South.on(1)) && !input.down(Pad::South.on(0)));
    assert_eq!(Vec::from_iter(input.gamepads()), [(0, ""), (1, "Second")]);
    input.apply(InputEvent::PadDisconnected(1));
    assert!(input.released(Pad::South) && input.released(Pad::South.on(1)) && input.down(Pad::East));
    assert_eq!((input.value(Pad::South), input.gamepads().count()), (0.0, 1));
}

#[test]
fn a_rebinding_sets_nothing_off_and_is_stored_apart_from_the_defaults() {
    let mut input = Input::default();
    input.bind("jump", Key::Space);
    input.bind("fire", Button::Left);
    input.apply(press(Pad::West.on(2)));
    input.rebind("jump", input.any_pressed().unwrap());
    input.apply(press(Key::A));
    assert!(input.down("jump") && !input.pressed("jump"));
    let stored = serde_json::to_string(input.bindings()).unwrap();
    assert_eq!(stored, r#"{"jump":["Pad West"]}"#);

    let mut later = Input::default();
    later.set_bindings(serde_json::from_str(&stored).unwrap());
    later.bind("jump", Key::Space);
    later.bind("fire", Key::F);
    assert_eq!([later.controls("jump"), later.controls("fire")], [[Pad::West.into()], [Key::F.into()]]);
    later.set_bindings(Bindings::default());
    assert_eq!(later.controls("jump"), [Key::Space.into()]);
}

#[test]
fn every_name_of_a_control_reads_back() {
    let keys = Key::ALL.iter().map(|key| Control::Key(*key));
    let pads = Pad::ALL.iter().flat_map(|pad| [Control::Pad(*pad), pad.on(3)]);
    for control in keys.chain(pads).chain(Button::ALL.iter().map(|button| Control::Button(*button))) {
        assert_eq!(control.to_string().to_uppercase().parse::<Control>().unwrap(), control);
    }
    for name in ["", "Mouse", "Pad 256 South", "Spaec"] {
        assert!(name.parse::<Control>().unwrap_err().to_string().starts_with(&format!("`{name}` is not")));
    }
}
