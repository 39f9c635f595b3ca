//! One shader a file. Those in `valid` must pass spirv-val on their lowest target and on the highest, with and without
//! debug information and the optimiser; those in `invalid` must be refused. Messages are compared with
//! `NAME.expected`, which `VULKILN_BLESS=1` writes anew.
//!
//! Comments at the start of a line set a case up, and state what its disassembly for the lowest target holds:
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `// from: 1.2` | the lowest version of Vulkan; 1.0 if not given |
//! | `// options: auto-bind invert-y` | options to turn on |
//! | `// has: TEXT`, `// lacks: TEXT` | some line contains TEXT; none does |
//! | `// count: N TEXT` | N lines contain TEXT |
//! | `// shorter than: N` | there are fewer than N lines |
//! | `// nonuniform: OPCODE` | the first operand of each such instruction is decorated `NonUniform` |

use std::fs;
use std::path::{Path, PathBuf};

use vulkiln_shader::{Compiler, DebugInfo, NoIncludes, Optimization, Options, Source, Stage, TargetEnv, Warnings};

use crate::{TARGETS, compile, disassemble, validate};

pub struct Case {
    path: PathBuf,
    pub name: String,
    pub text: String,
}

impl Case {
    pub fn all(folder: &str) -> Vec<Case> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language").join(folder);
        let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| Stage::from_path(path).is_some());
        paths.sort();
        assert!(!paths.is_empty());
        let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
        paths
            .into_iter()
            .map(|path| Case { name: name(&path), text: fs::read_to_string(&path).unwrap(), path })
            .collect()
    }

    fn statements(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
    }

    fn lowest_target(&self) -> TargetEnv {
        let name = self.statements("from").next().unwrap_or("1.0");
        TARGETS.iter().find(|row| row.0 == name).unwrap().1
    }

    pub fn options(&self) -> Options {
        let words = self.statements("options").flat_map(str::split_whitespace);
        words.fold(Options::new().target(self.lowest_target()).verify(true), |options, word| match word {
            "all-warnings" => options.warnings(Warnings::All),
            "auto-bind" => options.auto_bind(true),
            "auto-locations" => options.auto_locations(true),
            "invert-y" => options.invert_y(true),
            "nan-clamp" => options.nan_clamp(true),
            "zero-initialize" => options.zero_initialize(true),
            _ => panic!("{}: unknown option {word}", self.name),
        })
    }

    fn check_messages(&self, actual: &str) -> Result<(), String> {
        let path = self.path.with_added_extension("expected");
        if std::env::var_os("VULKILN_BLESS").is_some() {
            _ = if actual.is_empty() { fs::remove_file(&path) } else { fs::write(&path, actual) };
        }
        let expected = fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
        if actual == expected { Ok(()) } else { Err(format!("expected:\n{expected}\nactual:\n{actual}")) }
    }

    fn check_disassembly(&self, text: &str) -> Result<(), String> {
        let count = |wanted: &str| text.lines().filter(|line| line.contains(wanted)).count();
        let is_counted = |statement: &str| {
            let (number, wanted) = statement.split_once(' ').unwrap();
            count(wanted) == number.parse::<usize>().unwrap()
        };
        let is_nonuniform = |opcode: &str| {
            let decorated = |line: &str| {
                let words: Vec<_> = line.split(' ').collect();
                let operand = words[if words[0] == opcode { 1 } else { 4 }];
                count(&format!("OpDecorate {operand} NonUniform")) == 1
            };
            count(opcode) > 0 && text.lines().filter(|line| line.contains(opcode)).all(decorated)
        };
        type Rule<'a> = (&'static str, &'a dyn Fn(&str) -> bool);
        let rules: [Rule<'_>; 5] = [
            ("has", &|wanted| count(wanted) > 0),
            ("lacks", &|unwanted| count(unwanted) == 0),
            ("count", &is_counted),
            ("shorter than", &|most| text.lines().count() < most.parse().unwrap()),
            ("nonuniform", &is_nonuniform),
        ];
        for (key, holds) in rules {
            if let Some(statement) = self.statements(key).find(|statement| !holds(statement)) {
                return Err(format!("`{key}: {statement}` is not true of\n{text}"));
            }
        }
        Ok(())
    }
}

fn check_each(folder: &str, mut check: impl FnMut(&Case) -> Result<(), String>) {
    let failure = |case: &Case| check(case).err().map(|fault| format!("--- {}: {fault}\n", case.name));
    let failures: String = Case::all(folder).iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn valid_cases_hold_what_they_state() {
    check_each("valid", |case| {
        let shader = compile(&case.name, &case.text, &case.options()).map_err(|errors| errors.to_string())?;
        case.check_messages(&shader.warnings().to_string())?;
        disassemble(&shader).map_or(Ok(()), |text| case.check_disassembly(&text))
    });
}

#[test]
fn valid_cases_pass_validation() {
    check_each("valid", |case| {
        for target in [case.lowest_target(), TargetEnv::Vulkan1_4] {
            for (level, goal) in [
                (DebugInfo::None, Optimization::None),
                (DebugInfo::Lines, Optimization::None),
                (DebugInfo::Variables, Optimization::None),
                (DebugInfo::None, Optimization::Speed),
                (DebugInfo::Variables, Optimization::Size),
            ] {
                let options = case.options().target(target).debug_info(level).optimization(goal);
                let shader = compile(&case.name, &case.text, &options);
                let verdict = shader.map_err(|errors| errors.to_string()).and_then(|shader| validate(&shader, target));
                verdict.map_err(|fault| format!("for {target:?} with {level:?} and {goal:?}: {fault}"))?;
            }
        }
        Ok(())
    });
}

#[test]
fn invalid_cases_give_their_messages() {
    check_each("invalid", |case| {
        let errors = compile(&case.name, &case.text, &case.options()).err().ok_or("it is accepted")?;
        case.check_messages(&errors.to_string())
    });
}

#[test]
fn a_reused_compiler_gives_the_same_results_as_a_fresh_one() {
    let (valid, invalid) = (Case::all("valid"), Case::all("invalid"));
    let mut reused = Compiler::new();
    for case in valid.iter().zip(invalid.iter().cycle()).flat_map(|(valid, invalid)| [valid, invalid]) {
        let outcome = |compiler: &mut Compiler| {
            let options = case.options().debug_info(DebugInfo::Variables);
            let result = compiler.compile(Source::new(&case.name, &case.text), &options, &mut NoIncludes);
            result.map(|shader| (shader.spirv().to_vec(), shader.reflection().clone())).map_err(|it| it.to_string())
        };
        assert!(outcome(&mut reused) == outcome(&mut Compiler::new()), "{}", case.name);
    }
}
