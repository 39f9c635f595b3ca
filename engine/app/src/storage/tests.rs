use std::collections::BTreeMap;

use super::*;

#[test]
fn values_are_saved_listed_and_removed() {
    let parent = TempDir::new().unwrap();
    let storage = Storage::new(Some(parent.path().join("not yet/été")));
    assert_eq!((storage.load::<u8>("slot 1").unwrap(), storage.list().unwrap()), (None, vec![]));
    let value = (u64::MAX, 0.1f32, Some("é".to_owned()));
    storage.save("slot 1", &value).unwrap();
    storage.save("v1.2", &1).unwrap();
    storage.save("v1.2", &2).unwrap();
    assert_eq!(storage.load("slot 1").unwrap(), Some(value));
    assert_eq!(storage.list().unwrap(), ["slot 1", "v1.2"]);
    storage.remove("slot 1").and_then(|()| storage.remove("slot 1")).unwrap();
    let files: Vec<_> = fs::read_dir(storage.folder().unwrap()).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 1);
    assert_eq!(fs::read_to_string(&files[0]).unwrap(), "{\n  \"format_version\": 1,\n  \"value\": 2\n}\n");
}

#[test]
fn a_damaged_file_is_an_error_with_its_place_and_outlives_the_next_save() {
    let storage = Storage::new(None);
    let (path, damaged) = (storage.path("a").unwrap(), "{\"format_version\": 1,\n\"value\": ?");
    for copy in ["a.json.unreadable-1", "a.json.unreadable-2"] {
        fs::write(&path, damaged).unwrap();
        let error = storage.load::<u8>("a").unwrap_err().to_string();
        assert!(error.ends_with("a.json: expected value at line 2 column 10"), "{error}");
        storage.save("a", &7).unwrap();
        assert_eq!(fs::read_to_string(path.with_file_name(copy)).unwrap(), damaged);
    }
    assert_eq!((storage.load("a").unwrap(), storage.list().unwrap()), (Some(7), vec!["a".to_owned()]));
}

#[test]
fn a_newer_format_is_neither_read_nor_replaced_and_windows_text_is_fine() {
    let storage = Storage::new(None);
    let write = |version| {
        let text = format!("\u{feff}{{\r\n\"value\": 5,\r\n\"format_version\": {version}}}\r\n");
        fs::write(storage.path("a").unwrap(), text).unwrap();
    };
    write(1);
    assert_eq!(storage.load("a").unwrap(), Some(5));
    write(2);
    for error in [storage.save("a", &1).unwrap_err(), storage.load::<u8>("a").unwrap_err()] {
        assert!(error.to_string().contains("format version 2"), "{error}");
    }
}

#[test]
fn what_would_not_read_back_is_refused_and_the_old_value_stays() {
    let storage = Storage::new(None);
    storage.save("a", &1.5).unwrap();
    let deep = (0..200).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
    let nested = BTreeMap::from([(1, vec![Some(f64::INFINITY)])]);
    for result in [storage.save("a", &f32::NAN), storage.save("a", &nested), storage.save("a", &deep)] {
        assert!(result.unwrap_err().to_string().contains("would not read back"));
    }
    assert_eq!(storage.load("a").unwrap(), Some(1.5));
}

#[test]
fn names_stay_within_the_folder() {
    let parent = TempDir::new().unwrap();
    let storage = Storage::new(Some(parent.path().join("saves")));
    for name in ["", "..", "../a", "a/b", "a\\b", "c:a", "NUL", "com1.x", "a\0", &"a".repeat(201)] {
        assert!(storage.save(name, &1).unwrap_err().to_string().contains("cannot name a save"), "{name}");
    }
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    assert_eq!(["Sky Hopper: Part 2", "../Été", "Con"].map(folder_name), ["sky-hopper-part-2", "été", "game-con"]);
}
