//! The limits that take too much memory for the tests, just below and far above: `largest CASE`.
//! With no argument it lists the cases.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::{Value, json};
use vulkiln::device::testing::RecordingDriver;
use vulkiln::prelude::*;
use vulkiln::render::ColorTable;

type Case = fn(&Path) -> Result;

const CASES: [(&str, Case); 5] =
    [("buffer", buffer), ("geometry", geometry), ("pictures", pictures), ("table", table), ("save", save)];

#[track_caller]
fn assert_refused<T>(result: Result<T, impl ToString>, message: &str) {
    let error = result.err().expect("it should be refused").to_string();
    assert!(error.contains(message), "{error}");
}

fn load(folder: &Path, mut model: Value) -> Result<Model> {
    model["asset"] = json!({"version": "2.0"});
    fs::write(folder.join("it.gltf"), model.to_string())?;
    Ok(Model::load(folder.join("it.gltf"))?)
}

fn buffer(folder: &Path) -> Result {
    let of_size = |bytes: u64| {
        File::create(folder.join("it.bin"))?.set_len(bytes)?;
        load(folder, json!({"buffers": [{"uri": "it.bin", "byteLength": bytes}]}))
    };
    of_size((4 << 30) - 4)?;
    assert_refused(of_size(100 << 30), "over 4096 MiB");
    Ok(())
}

/// An accessor with no view is all zeros, so a few bytes describe any number of points.
fn geometry(folder: &Path) -> Result {
    let points = |count: u64| {
        let model = json!({
            "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}],
            "accessors": [{"type": "VEC3", "componentType": 5126, "count": count}],
        });
        load(folder, model)
    };
    let counts = std::iter::successors(Some(100_000_000), |count| Some(count * 9 / 10));
    let most = counts.take_while(|&count| count > 0).find(|&count| points(count).is_ok());
    assert!(most > Some(1_000_000), "{most:?}");
    assert_refused(points(4_000_000_000), "past the limit of 256 MiB");
    Ok(())
}

fn pictures(folder: &Path) -> Result {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::new(Image::MAX_SIZE, Image::MAX_SIZE).write_to(&mut bytes, image::ImageFormat::Png)?;
    let warnings = |count: usize| -> Result<_> {
        (0..count).try_for_each(|index| fs::write(folder.join(format!("{index}.png")), bytes.get_ref()))?;
        let list = |item: fn(usize) -> Value| Value::from_iter((0..count).map(item));
        let model = json!({
            "images": list(|index| json!({"uri": format!("{index}.png")})),
            "textures": list(|index| json!({"source": index})),
            "materials": list(|index| json!({"emissiveTexture": {"index": index}})),
        });
        Ok(load(folder, model)?.warnings.len())
    };
    assert_eq!([warnings(1)?, warnings(100)?], [0, 99]);
    Ok(())
}

fn table(folder: &Path) -> Result {
    let (path, row) = (folder.join("it.cube"), "0.25 0.50 0.75\n".repeat(256));
    let mut file = File::create(&path)?;
    writeln!(file, "LUT_3D_SIZE 256")?;
    (0..256 * 256).try_for_each(|_| file.write_all(row.as_bytes()))?;
    ColorTable::load(&path)?;
    file.set_len(100 << 30)?;
    assert_refused(ColorTable::load(&path), "over 256 MiB");
    Ok(())
}

fn save(folder: &Path) -> Result {
    let app = App::new("").data_folder(folder).cache_folder(None).device(|| RecordingDriver::default().device());
    let mut run = app.headless(|_| Ok(|_: &mut Context, _| Ok(())))?;
    let (storage, name, length) = (&run.context().storage, "a".repeat(200), (1 << 30) - 100);
    storage.save(&name, &"x".repeat(length))?;
    assert_eq!(storage.load::<String>(&name)?.map(|text| text.len()), Some(length));
    File::create(folder.join("huge.json"))?.set_len(100 << 30)?;
    assert_refused(storage.load::<String>("huge"), "over 1024 MiB");
    assert_refused(storage.save(&name.repeat(1000), &0), "cannot name a save");
    Ok(())
}

fn main() -> Result {
    let Some(name) = std::env::args().nth(1) else {
        CASES.iter().for_each(|(name, _)| println!("{name}"));
        return Ok(());
    };
    let (_, case) = CASES.iter().find(|(known, _)| *known == name).expect("there is no such case");
    case(tempfile::tempdir()?.path())
}
