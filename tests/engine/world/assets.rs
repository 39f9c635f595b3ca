//! Loading, sharing, reloading and freeing.

use vulkiln::app::Asset;
use vulkiln::scene::LoadError;

use super::*;
use crate::support::eventually;

/// A game's own kind of file.
struct Number(u32);

impl Asset for Number {
    fn load(path: &Path) -> Result<Self, LoadError> {
        let text = std::fs::read_to_string(path).map_err(|cause| LoadError::new(path, "", cause))?;
        text.parse().map(Self).map_err(|cause| LoadError::new(path, "line 1", cause))
    }
}

#[test]
fn a_file_is_loaded_once_kept_through_a_bad_save_and_freed_with_its_last_handle() {
    with_world(|run, folder| {
        let value = |handle: &Handle<Number>| handle.get().map(|number| number.0);
        let [number, witness] = ["número uno.txt", "witness.txt"].map(|name| {
            folder.write(name, "1");
            run.context().assets.load::<Number>(name)
        });
        assert_eq!(run.context().assets.load::<Number>("./número uno.txt"), number);
        run.update(0.0)?;
        assert_eq!((value(&number), run.context().assets.progress()), (Some(1), 1.0));

        let mut wait_for = |handle: &Handle<Number>, wanted| {
            eventually(|| {
                run.update(0.0).unwrap();
                (value(handle) == Some(wanted)).then_some(()).ok_or(format!("it is {:?}", value(handle)))
            });
        };
        folder.write("número uno.txt", "two");
        folder.write("witness.txt", "2");
        wait_for(&witness, 2);
        assert_eq!(value(&number), Some(1));
        folder.write("número uno.txt", "3");
        wait_for(&number, 3);

        let content = std::sync::Arc::downgrade(&number.get().unwrap());
        drop(number);
        run.update(0.0)?;
        eventually(|| content.upgrade().is_none().then_some(()).ok_or("it is still held".to_owned()));
        Ok(())
    });
}

#[test]
fn a_missing_or_broken_file_fails_a_headless_run_by_name() {
    with_world(|run, folder| {
        folder.write("broken.png", "no picture");
        for name in ["missing.png", "broken.png"] {
            let handle: Handle<Image> = run.context().assets.load(name);
            let error = run.update(0.0).unwrap_err().to_string();
            assert!(error.contains(name) && handle.get().is_none(), "{error}");
        }
        Ok(())
    });
}

#[test]
fn a_picture_reloads_on_a_material() {
    with_world(|run, folder| {
        add_camera(run);
        folder.write_texture(RED);
        let picture: Handle<Image> = run.context().assets.load("paint.png");
        let material = Material::unlit(Color::WHITE).with_texture(TextureSlot::BaseColor, picture);
        world(run).spawn((Shape::new(Geometry::cuboid(Vec3::splat(2.0)), material),));
        assert_colors(run, [([0.0, 0.0], RED)]);
        folder.write_texture(BLUE);
        eventually(|| (colors(run, [[0.0, 0.0]]) == [BLUE]).then_some(()).ok_or("it is not reloaded".to_owned()));
        Ok(())
    });
}

#[test]
fn a_file_that_each_update_asks_for_stays_loaded() {
    with_world(|run, folder| {
        folder.write_texture(GREEN);
        run.parts().0.update = Some(Box::new(|context| {
            context.hud.sprite(&Sprite::new(context.assets.load::<Image>("paint.png")), [20.0, 20.0]);
        }));
        assert_colors(run, [([0.0, 0.0], GREEN)]);
        let picture = run.context().assets.load::<Image>("paint.png").downgrade();
        run.play(0.1)?;
        assert!(picture.is_alive());
        run.parts().0.update = None;
        run.play(0.1)?;
        run.draw()?;
        eventually(|| (!picture.is_alive()).then_some(()).ok_or("it is still held".to_owned()));
        Ok(())
    });
}

#[test]
fn functions_reload_through_their_includes_and_outlast_a_broken_save() {
    with_world(|run, folder| {
        let rules =
            "#include <vulkiln/sdf.glsl>\n#include \"size.glsl\"\nfloat away(vec2 p) { return sdf_circle(p, SIZE); }";
        folder.write("rules.glsl", rules);
        folder.write("size.glsl", "const float SIZE = 1.0;");
        folder.write("witness.txt", "1");
        let functions: Handle<Functions> = run.context().assets.load("rules.glsl");
        let witness: Handle<Number> = run.context().assets.load("witness.txt");
        let away = || functions.get().map(|rules| rules.call::<_, f32>("away", Vec2::new(3.0, 4.0)).unwrap());
        let mut wait_until = |holds: &dyn Fn() -> bool| {
            eventually(|| {
                run.update(0.0).unwrap();
                holds().then_some(()).ok_or(format!("it is {:?}", away()))
            });
        };
        wait_until(&|| away() == Some(4.0));
        folder.write("size.glsl", "const float SIZE = ;");
        folder.write("witness.txt", "2");
        wait_until(&|| witness.get().is_some_and(|number| number.0 == 2));
        assert_eq!(away(), Some(4.0));
        folder.write("size.glsl", "const float SIZE = 3.0;");
        wait_until(&|| away() == Some(2.0));
        Ok(())
    });
}
