//! Random programs. Side effects occur only where the order of evaluation is fixed, and each loop has a counter that
//! its body cannot change.

use super::expressions::{Function, Scope, Type, Variable};

const HEADER: &str = "layout(binding = 0) buffer Data { ivec4 data[]; };
struct S { int a; ivec3 v; float f; int list[4]; };
#define W(x) (fract((x) * 0.0625) * 16.0 - 8.0)
mat2 wrap(mat2 m) { return mat2(W(m[0]), W(m[1])); }
int sum = 0;
void note(int x) { sum = sum * 31 + x; }
int fold(int x) { return x; }
int fold(uint x) { return int(x); }
int fold(bool x) { return int(x); }
int fold(float x) { return int(x); }
int fold(ivec3 x) { return x.x + 3 * x.y + 5 * x.z; }
int fold(vec2 x) { return int(x.x + 17.0 * x.y); }
int fold(mat2 x) { return fold(x[0]) + 301 * fold(x[1]); }
int fold(int x[4]) { return x[0] + 3 * x[1] + 5 * x[2] + 7 * x[3]; }
int fold(S x) { return x.a + 3 * fold(x.v) + 5 * int(x.f) + 7 * fold(x.list); }
";

struct Writer {
    scope: Scope,
    text: String,
    names: u32,
    /// Statements left for the current function.
    budget: u32,
    /// Of the current function; `main` has none.
    result: Option<Type>,
    pure: bool,
}

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    can_break: bool,
    can_continue: bool,
}

pub struct Program {
    /// Each global's type, name and first value.
    globals: Vec<String>,
    functions: String,
    main: String,
}

const STAGE: &str = "#version 460\nlayout(local_size_x = 4) in;\n";

impl Program {
    pub fn text(&self) -> String {
        format!("{STAGE}{HEADER}{}\n{}void main() {{ {} }}\n", self.globals.join("\n"), self.functions, self.main)
    }

    /// The same as a module and a shader that uses it. A module's globals get their values in a function.
    pub fn split(&self) -> [String; 2] {
        let declared: String =
            self.globals.iter().map(|it| format!("{};\n", it.split(" = ").next().unwrap())).collect();
        let assigned: String = self.globals.iter().map(|it| it.split_once(' ').unwrap().1).collect();
        let module = format!("{HEADER}{declared}void start() {{ {assigned} }}\n{}", self.functions);
        [module, format!("{STAGE}void main() {{ start(); {} }}", self.main)]
    }
}

pub fn program(seed: u64) -> Program {
    let scope = Scope { random: fastrand::Rng::with_seed(seed), variables: Vec::new(), functions: Vec::new() };
    let mut writer = Writer { scope, text: String::new(), names: 0, budget: 0, result: None, pure: false };
    let top = Nesting::default();
    for start in ["data[gl_LocalInvocationIndex].x", "data[gl_LocalInvocationIndex].y"] {
        let name = writer.declare(Type::Int, true);
        writer.line(top, &format!("int {name} = {start};"));
    }
    let name = writer.declare(Type::IVec3, true);
    writer.line(top, &format!("ivec3 {name} = data[gl_LocalInvocationIndex].yzw;"));
    (0..2).for_each(|_| writer.declaration(top));
    let declarations = std::mem::take(&mut writer.text).lines().map(str::to_owned).collect();
    let globals = writer.scope.variables.clone();
    for _ in 0..writer.scope.random.u8(1..4) {
        writer.function();
        writer.scope.variables.clone_from(&globals);
    }
    (writer.result, writer.pure) = (None, false);
    writer.line(top, "void run() {");
    writer.body(14);
    writer.line(top, "}");
    let notes: String = globals.iter().map(|global| format!("note(fold({})); ", global.name)).collect();
    let main = format!("run(); {notes}data[gl_LocalInvocationIndex].x = sum;");
    Program { globals: declarations, functions: writer.text, main }
}

impl Writer {
    fn line(&mut self, nesting: Nesting, text: &str) {
        self.text += &format!("{}{text}\n", "    ".repeat(nesting.depth));
    }

    fn declare(&mut self, kind: Type, writable: bool) -> String {
        self.names += 1;
        self.scope.variables.push(Variable { name: format!("v{}", self.names), kind, writable });
        format!("v{}", self.names)
    }

    fn function(&mut self) {
        let (result, pure) = (self.scope.any_type(), self.scope.random.u8(..3) == 0);
        (self.result, self.pure) = (Some(result), pure);
        self.scope.variables.iter_mut().for_each(|global| global.writable = !pure);
        let (mut parameters, mut declared, mut starts) = (Vec::new(), Vec::new(), String::new());
        for _ in 0..self.scope.random.u8(..4) {
            let (qualifier, kind) =
                (if pure { "in" } else { self.scope.pick(&["in", "inout", "inout", "out"]) }, self.scope.any_type());
            let (start, name) = (self.scope.expression(kind, 1), self.declare(kind, true));
            if qualifier == "out" {
                starts += &format!(" {name} = {start};");
            }
            declared.push(format!("{qualifier} {} {name}", kind.name()));
            parameters.push((qualifier, kind));
        }
        let name = format!("f{}", self.scope.functions.len());
        self.line(Nesting::default(), &format!("{} {name}({}) {{{starts}", result.name(), declared.join(", ")));
        self.body(7);
        let value = self.scope.expression(result, 2);
        self.line(Nesting::default(), &format!("    return {value};\n}}"));
        self.scope.functions.push(Function { name, result, parameters, pure });
    }

    /// Ends by noting the function's variables, so that few mistakes go unseen.
    fn body(&mut self, budget: u32) {
        let (nesting, first) = (Nesting { depth: 1, ..Nesting::default() }, self.scope.variables.len());
        self.budget = budget;
        (0..2).for_each(|_| self.declaration(nesting));
        while self.budget > 0 {
            self.statement(nesting);
        }
        if !self.pure {
            let notes: Vec<_> =
                self.scope.variables[first..].iter().map(|local| format!("note(fold({}));", local.name)).collect();
            self.line(nesting, &notes.join(" "));
        }
    }

    fn declaration(&mut self, nesting: Nesting) {
        let kind = self.scope.any_type();
        let (value, name) = (self.scope.expression(kind, 2), self.declare(kind, true));
        self.line(nesting, &format!("{} {name} = {value};", kind.name()));
    }

    /// The statements after an opening brace, and the closing one with `tail`.
    fn block(&mut self, outer: Nesting, tail: &str) {
        let (nesting, known) = (Nesting { depth: outer.depth + 1, ..outer }, self.scope.variables.len());
        for _ in 0..self.scope.random.u32(1..4).min(self.budget.max(1)) {
            self.statement(nesting);
        }
        if self.scope.random.u8(..8) == 0 {
            let jump = self.jump(nesting);
            self.line(nesting, &jump);
        }
        self.scope.variables.truncate(known);
        self.line(outer, &format!("}}{tail}"));
    }

    fn statement(&mut self, nesting: Nesting) {
        self.budget = self.budget.saturating_sub(1);
        let nests = self.budget > 0 && nesting.depth < 4;
        match self.scope.random.u8(..14) {
            0 | 1 if nests => self.branch(nesting),
            2 | 3 if nests => self.repeat(nesting),
            4 if nests => self.switch(nesting),
            5 => self.declaration(nesting),
            6 | 7 if nesting.depth > 1 => {
                let text = format!("if ({}) {}", self.condition(1), self.jump(nesting));
                self.line(nesting, &text);
            }
            _ => {
                let effect = self.effect();
                self.line(nesting, &format!("{effect};"));
            }
        }
    }

    fn jump(&mut self, nesting: Nesting) -> String {
        match self.scope.random.u8(..5) {
            0 | 1 if nesting.can_continue => "continue;".into(),
            0..4 if nesting.can_break => "break;".into(),
            _ => self.result.map_or("return;".into(), |kind| format!("return {};", self.scope.expression(kind, 1))),
        }
    }

    fn branch(&mut self, nesting: Nesting) {
        let (condition, otherwise) = (self.condition(2), self.scope.random.bool());
        self.line(nesting, &format!("if ({condition}) {{"));
        if otherwise {
            self.block(nesting, " else {");
        }
        self.block(nesting, "");
    }

    fn repeat(&mut self, nesting: Nesting) {
        let bound = self.scope.pick(&["0", "1", "3", "4", "($i & 3)", "($i & 3)"]);
        let (bound, extra) = (self.scope.fill(bound, 0), self.condition(1));
        let counter = self.declare(Type::Int, false);
        let (head, tail) = match self.scope.random.u8(..6) {
            0 => (format!("int {counter} = 0; while ({counter}++ < {bound}) {{"), " }".into()),
            1 => (format!("int {counter} = 0; do {{"), format!(" while (++{counter} < {bound}); }}")),
            2 => (format!("int {counter} = 0; while (true) {{ if (++{counter} > {bound}) break;"), " }".into()),
            3 => (format!("for (int {counter} = {bound}; {counter} >= 0 && {extra}; {counter} -= 2) {{"), " }".into()),
            _ => (format!("for (int {counter} = 0; {counter} < {bound}; {counter}++) {{"), " }".into()),
        };
        self.line(nesting, &format!("{{ {head}"));
        self.block(Nesting { can_break: true, can_continue: true, ..nesting }, &tail);
        self.scope.variables.pop();
    }

    fn switch(&mut self, nesting: Nesting) {
        let mut labels = ["case 0:", "case 1:", "case 2: case 5:", "case 3:", "default:"];
        self.scope.random.shuffle(&mut labels);
        let head = self.scope.fill("switch ($i & 3) {", 1);
        self.line(nesting, &head);
        for label in &labels[..self.scope.random.usize(1..5)] {
            self.line(nesting, &format!("{label} {{"));
            let tail = self.scope.pick(&["", " break;"]);
            self.block(Nesting { can_break: true, ..nesting }, tail);
        }
        self.line(nesting, "}");
    }

    /// A `bool` whose side effects lie between sequence points.
    fn condition(&mut self, depth: u32) -> String {
        match self.scope.random.u8(..8) {
            0 if depth > 0 => format!("({} && {})", self.condition(depth - 1), self.condition(depth - 1)),
            1 if depth > 0 => format!("({} || {})", self.condition(depth - 1), self.condition(depth - 1)),
            2 if depth > 0 => format!("({} ? {} : {})", self.condition(0), self.condition(0), self.condition(0)),
            3 | 4 => format!("({}, {})", self.effect(), self.scope.expression(Type::Bool, 1)),
            _ => self.scope.expression(Type::Bool, 1),
        }
    }

    /// An expression with one side effect, or a call's.
    fn effect(&mut self) -> String {
        let kind = self.scope.any_type();
        let choice = self.scope.random.u8(..8);
        if choice < 2 && !self.pure && !self.scope.functions.is_empty() {
            let function = self.scope.pick(&self.scope.functions.clone());
            if let Some(call) = self.scope.call(&function) {
                return format!("note(fold({call}))");
            }
        }
        let place = self.scope.place(kind, |variable| variable.writable).filter(|_| choice != 2 || self.pure);
        let Some((_, place)) = place else {
            return format!("{}(fold({}))", if self.pure { "abs" } else { "note" }, self.scope.expression(kind, 2));
        };
        let operators: &[&str] = match kind {
            Type::Int | Type::Uint | Type::IVec3 => &["=", "=", "+=", "-=", "*=", "^=", "++", "--"],
            _ => &["="],
        };
        match self.scope.pick(operators) {
            step @ ("++" | "--") => format!("{place}{step}"),
            operator => format!("{place} {operator} {}", self.scope.expression(kind, 2)),
        }
    }
}
