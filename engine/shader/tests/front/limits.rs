//! Each limit lets through what lies just below it, and refuses what lies far above with one error.

use vulkiln_shader::Options;

use crate::{files, only_message, preprocess, preprocess_with};

#[test]
fn source_size() {
    let comment = |bytes: usize| format!("/*{}*/ end", " ".repeat(bytes));
    assert_eq!(preprocess(comment((32 << 20) - 100)).unwrap(), "end");
    assert_eq!(only_message(preprocess(comment(40 << 20))), "with `main.frag` the source passes 32 MiB");
    let many = preprocess_with("#include \"big\"\n".repeat(1000), &Options::new(), &mut files(|_| comment(1 << 20)));
    assert_eq!(only_message(many), "with `big` the source passes 32 MiB");
}

#[test]
fn token_count() {
    assert_eq!(preprocess(";".repeat(7_999_000)).unwrap().matches(';').count(), 7_999_000);
    assert_eq!(only_message(preprocess(";".repeat(20_000_000))), "the shader has more than 8000000 tokens");
}

#[test]
fn include_depth() {
    let nest = |depth: u32| {
        let mut includer = files(|name| match name.parse::<u32>().unwrap() {
            1 => "end".into(),
            left => format!("#include \"{}\"", left - 1),
        });
        preprocess_with(format!("#include \"{depth}\""), &Options::new(), &mut includer)
    };
    assert_eq!(nest(200).unwrap(), "end");
    assert_eq!(only_message(nest(1_000_000)), "includes are nested more than 200 deep");
}

#[test]
fn include_count() {
    let flat = preprocess_with("#include \"a\"\n".repeat(10_000), &Options::new(), &mut files(|_| "x".into()));
    assert_eq!(flat.unwrap().matches('x').count(), 10_000);
    let mut doubling =
        files(|name| if name.len() < 100 { format!("#include \"{name}a\"\n").repeat(2) } else { "".into() });
    let tree = preprocess_with("#include \"a\"", &Options::new(), &mut doubling);
    assert_eq!(only_message(tree), "the shader includes files more than 10000 times");
}

#[test]
fn macro_expansion() {
    let doubling = |levels: u32, first: &str| {
        let definitions = (1..=levels).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1));
        preprocess(format!("#define M0 {first}\n{}M{levels}", definitions.collect::<String>()))
    };
    let refusal = "macros expand to more than 4000000 tokens";
    assert_eq!(doubling(16, "x").unwrap().matches('x').count(), 1 << 16);
    assert_eq!(only_message(doubling(60, "x")), refusal);
    assert_eq!(only_message(doubling(60, "")), refusal, "expansions count even if they give nothing");
    let nested = |definitions: &str| preprocess(format!("{definitions}\n{}x{}", "F(".repeat(60), ")".repeat(60)));
    assert_eq!(only_message(nested("#define F(x) x x")), refusal);
    assert_eq!(only_message(nested("#define JOIN(x) x##x\n#define F(x) JOIN(x)")), refusal);
    assert_eq!(only_message(nested("#define QUOTE(x) #x\n#define F(x) QUOTE(x x)")), refusal);
    let wordy = format!("/*{}*/ x", " ".repeat(1 << 20));
    assert_eq!(only_message(doubling(20, &wordy)), "the macros expand to more than 3 GiB of text");
}

#[test]
fn macro_call_nesting() {
    let nest = |depth: usize| preprocess(format!("#define F(x) x\n{}1{}", "F(".repeat(depth), ")".repeat(depth)));
    assert_eq!(nest(256).unwrap(), "1");
    assert_eq!(only_message(nest(1000)), "macro calls are nested more than 256 deep");
    assert_eq!(only_message(nest(200_000)), "macros expand to more than 4000000 tokens");
}

#[test]
fn macro_parameters() {
    let call = |count: usize| {
        let list = |prefix: &str| (0..count).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join(",");
        preprocess(format!("#define LAST({}) p{}\nLAST({})", list("p"), count - 1, list("")))
    };
    assert_eq!(call(256).unwrap(), "255");
    assert_eq!(only_message(call(20_000)), "the macro has more than 256 parameters");
}

#[test]
fn condition_nesting() {
    for (open, close) in [("(", ")"), ("- ", "")] {
        let nest =
            |depth: usize| preprocess(format!("#if {}1{}\nyes\n#endif", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nest(256).unwrap(), "yes");
        assert_eq!(only_message(nest(100_000)), "the expression is nested more than 256 deep");
    }
}

#[test]
fn what_does_not_recurse_has_no_limit_of_its_own() {
    let count = 50_000;
    for condition in ["#if 1\n", "#if 0\n"] {
        assert_eq!(preprocess(format!("{}{}end", condition.repeat(count), "#endif\n".repeat(count))).unwrap(), "end");
    }
    assert_eq!(preprocess(format!("#if {}0 == {count}\nyes\n#endif", "1 + ".repeat(count))).unwrap(), "yes");
    let chain: String = (0..count).map(|index| format!("#define M{index} x M{}\n", index + 1)).collect();
    assert_eq!(preprocess(format!("{chain}M0")).unwrap().matches('x').count(), count);
    assert_eq!(preprocess("a\\\n".repeat(count)).unwrap(), "a".repeat(count));
}

#[test]
fn errors_stop_at_a_hundred() {
    let errors = preprocess("$\n".repeat(100_000)).unwrap_err();
    assert_eq!(errors.iter().count(), 100);
    assert_eq!(errors.iter().last().unwrap().notes(), ["only the first 100 errors are shown"]);
}
