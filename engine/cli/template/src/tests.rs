//! The game, played with no window.

use super::*;

fn start() -> Result<Headless<Rings>> {
    App::new("Test").size(320, 180).headless(Rings::new)
}

/// Holds the keys that lead to the nearest ring.
fn steer(run: &mut Headless<Rings>) -> Result {
    let (game, Context { world, .. }) = run.parts();
    let ball = world.get::<Transform>(game.ball)?.translation;
    let ways = world.query_mut::<(&Transform, &Ring)>().into_iter().map(|(at, _)| at.translation - ball);
    let way = ways.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    for (key, distance) in [(Key::A, -way.x), (Key::D, way.x), (Key::W, -way.z), (Key::S, way.z)] {
        run.hold(key, distance > 0.3);
    }
    Ok(())
}

#[test]
fn collecting_every_ring_wins() -> Result {
    let mut run = start()?;
    run.context().audio.record();
    while run.game().ending().is_none() {
        steer(&mut run)?;
        run.play(0.05)?;
    }
    assert_eq!(run.game().ending(), Some("You win!"));
    assert!(run.context().audio.take_recording().iter().any(|[left, _]| left.abs() > 0.05), "nothing was heard");
    // Drawing compiles the shaders, so a broken one fails the test.
    run.draw()?;
    run.finish()
}

#[test]
fn running_out_of_time_loses_and_enter_starts_again() -> Result {
    let mut run = start()?;
    run.hold(Key::W, true);
    run.play(SECONDS + 0.5)?;
    assert_eq!(run.game().ending(), Some("Time is up"));
    run.tap(Key::Enter);
    run.play(0.1)?;
    assert_eq!(run.game().ending(), None);
    run.finish()
}
