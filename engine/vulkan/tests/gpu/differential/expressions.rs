//! Random expressions without side effects, whose values the specification fixes.
//!
//! Divisors are positive, shifts and indices are in range, and `W` wraps each float result to a whole number from -8
//! to 7, so that no operation rounds.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int,
    Uint,
    Bool,
    Float,
    IVec3,
    Vec2,
    Mat2,
    Array,
    Struct,
}
use Type::*;

impl Type {
    pub const ALL: [Type; 9] = [Int, Uint, Bool, Float, IVec3, Vec2, Mat2, Array, Struct];

    pub fn name(self) -> &'static str {
        ["int", "uint", "bool", "float", "ivec3", "vec2", "mat2", "int[4]", "S"][self as usize]
    }

    /// In these and the other templates, `$` and a letter stand for an expression of the type with that letter.
    fn from_letter(letter: char) -> Type {
        Type::ALL["iubfvwmas".find(letter).expect("a type's letter")]
    }

    fn operations(self) -> &'static [&'static str] {
        match self {
            Int => &[
                "($i + $i)",
                "($i - $i)",
                "($i * $i)",
                "($i / (($i & 7) + 1))",
                "(($i & 0xffff) % (($i & 7) + 1))",
                "($i & $i)",
                "($i | $i)",
                "($i ^ $i)",
                "($i << ($i & 31))",
                "($i >> ($u & 31u))",
                "(- $i)",
                "(~$i)",
                "min($i, $i)",
                "abs($i)",
                "clamp($i, -3, 9)",
                "int($u)",
                "int($b)",
                "int($f)",
                "($b ? $i : $i)",
                "$v.y",
                "$s.a",
                "$a[$i & 3]",
                "bitCount($i)",
            ],
            Uint => &[
                "($u + $u)",
                "($u * $i)",
                "($u / ($u | 1u))",
                "($u % ($u | 1u))",
                "($u >> ($i & 31))",
                "max($u, $u)",
                "uint($i)",
            ],
            Bool => &[
                "($i < $i)",
                "($i >= $i)",
                "($u > $u)",
                "($f <= $f)",
                "(($i & 1) == 0)",
                "($i != $i)",
                "(!$b)",
                "($b && $b)",
                "($b || $b)",
                "($b ^^ $b)",
                "($v == $v)",
                "($a != $a)",
                "($s == $s)",
                "any(lessThan($v, $v))",
                "($b ? $b : $b)",
            ],
            Float => &[
                "W($f + $f)",
                "W($f - $f)",
                "W($f * $f)",
                "(- $f)",
                "max($f, $f)",
                "float($i & 7)",
                "W(dot($w, $w))",
                "W(determinant($m))",
                "floor($f * 0.5)",
            ],
            IVec3 => &[
                "($v + $v)",
                "($v * $i)",
                "($i - $v)",
                "($v ^ $v)",
                "$v.zxx",
                "ivec3($i, $v.yx)",
                "ivec3($w, $i)",
                "min($v, $i)",
                "($b ? $v : $v)",
            ],
            Vec2 => &[
                "W($w + $w)",
                "W($w * $f)",
                "W($m * $w)",
                "W($w * $m)",
                "$w.yx",
                "vec2($f, $f)",
                "$m[$i & 1]",
                "mix($w, $w, bvec2($b, $b))",
            ],
            Mat2 => &["wrap($m * $m)", "wrap($m - $m)", "wrap($m * $f)", "transpose($m)", "mat2($w, $w)", "mat2($f)"],
            Array => &["int[]($i, $i, $i, $i)", "$s.list", "($b ? $a : $a)"],
            Struct => &["S($i, $v, $f, $a)", "($b ? $s : $s)"],
        }
    }

    /// The ways from a variable of this type to an l-value of another.
    fn paths(self, wanted: Type) -> &'static [&'static str] {
        match (self, wanted) {
            (IVec3, IVec3) => &["", ".zxy", ".yxz"],
            (Vec2, Vec2) => &["", ".yx"],
            _ if self == wanted => &[""],
            (IVec3, Int) => &[".x", ".z", "[$i & 1]", ".zy.x"],
            (Array, Int) => &["[0]", "[3]", "[$i & 3]"],
            (Struct, Int) => &[".a", ".v.y", ".list[1]", ".list[$i & 3]"],
            (Struct, IVec3) => &[".v", ".v.zyx"],
            (Struct, Array) => &[".list"],
            (Struct, Float) => &[".f"],
            (Vec2, Float) => &[".x", "[$i & 1]"],
            (Mat2, Float) => &["[1].x", "[$i & 1][$i & 1]"],
            (Mat2, Vec2) => &["[0]", "[$i & 1].yx"],
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: Type,
    pub writable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub result: Type,
    /// Each one's qualifier and type.
    pub parameters: Vec<(&'static str, Type)>,
    pub pure: bool,
}

/// What is in scope, and the source of choices.
pub struct Scope {
    pub random: Rng,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

impl Scope {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn any_type(&mut self) -> Type {
        if self.random.u8(..3) == 0 { Int } else { self.pick(&Type::ALL) }
    }

    pub fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut parts = template.split('$');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            text + &self.expression(Type::from_letter(part.as_bytes()[0].into()), depth) + &part[1..]
        })
    }

    pub fn expression(&mut self, kind: Type, depth: u32) -> String {
        if depth == 0 || self.random.u8(..5) == 0 {
            let place = (self.random.u8(..5) > 0).then(|| self.place(kind, |_| true)).flatten();
            return place.map_or_else(|| self.literal(kind), |(_, text)| text);
        }
        let callable: Vec<_> =
            self.functions.iter().filter(|function| function.pure && function.result == kind).cloned().collect();
        if !callable.is_empty() && self.random.u8(..6) == 0 {
            let function = self.pick(&callable);
            return self.call(&function).expect("a pure function needs no l-value");
        }
        let template = self.pick(kind.operations());
        self.fill(template, depth - 1)
    }

    /// An l-value in an allowed variable, and that variable's name.
    pub fn place(&mut self, kind: Type, allowed: impl Fn(&Variable) -> bool) -> Option<(String, String)> {
        let fitting: Vec<_> = self
            .variables
            .iter()
            .filter(|variable| allowed(variable) && !variable.kind.paths(kind).is_empty())
            .cloned()
            .collect();
        let Variable { name, kind: whole, .. } = (!fitting.is_empty()).then(|| self.pick(&fitting))?;
        let path = self.pick(whole.paths(kind));
        Some((name.clone(), name + &self.fill(path, 0)))
    }

    /// Outputs go to different variables, since the order in which they are copied back is not fixed.
    pub fn call(&mut self, function: &Function) -> Option<String> {
        let (mut written, mut arguments) = (Vec::new(), Vec::new());
        for &(qualifier, kind) in &function.parameters {
            if qualifier == "in" {
                arguments.push(self.expression(kind, 0));
            } else {
                let (name, place) =
                    self.place(kind, |variable| variable.writable && !written.contains(&variable.name))?;
                written.push(name);
                arguments.push(place);
            }
        }
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    fn literal(&mut self, kind: Type) -> String {
        let number = self.pick(&[0, 0, 1, 1, 2, 3, 4, 5, 7, -1, -2, -8]);
        let large = self.pick(&[number, number, number, number, 31, 256, i32::MAX, -123_456_789]);
        match kind {
            Int => format!("({large})"),
            Uint => format!("{}u", large.cast_unsigned()),
            Bool => (number > 1).to_string(),
            Float => format!("({number}.0)"),
            IVec3 => format!("ivec3({number}, {large}, 2)"),
            Vec2 => format!("vec2({number}, 3)"),
            Mat2 => format!("mat2({number}, 1, -2, 3)"),
            Array => format!("int[]({number}, {large}, 2, -3)"),
            Struct => format!("S({large}, ivec3({number}), 2.0, int[](4, 3, 2, 1))"),
        }
    }
}
