//! Writes commands back as text, laid out as bash's `declare -f` does.

use super::ast::{
    AndOr, ArmEnding, CaseArm, Command, CommandKind, Condition, Connector, Descriptor, Function, Iteration, List,
    Pipeline, Redirect, RedirectOperator, Statement, Timing,
};

/// Deeper lines are indented no further, or a small function could print as gigabytes of spaces.
const MOST_INDENT: usize = 256;

pub(crate) fn function(function: &Function) -> Vec<u8> {
    Printer::collect(|printer| printer.function(function))
}

/// The function without its name, as it travels in the environment.
pub(crate) fn function_body(function: &Function) -> Vec<u8> {
    Printer::collect(|printer| {
        printer.put("() ");
        printer.braced_body(&function.body);
    })
}

pub(crate) fn and_or(and_or: &AndOr) -> Vec<u8> {
    Printer::collect(|printer| printer.and_or(and_or))
}

/// A simple command whole, and of a loop or `case` only the head: what `$BASH_COMMAND` and `set -x` show.
pub(crate) fn head(command: &Command) -> Vec<u8> {
    Printer::collect(|printer| match &command.kind {
        CommandKind::For(iteration) => printer.iteration_head("for ", iteration),
        CommandKind::Select(iteration) => printer.iteration_head("select ", iteration),
        CommandKind::Case { subject, .. } => printer.put_all([b"case ", &subject.source, b" in"]),
        _ => {
            printer.command(command);
            printer.here_documents.clear();
        }
    })
}

#[derive(Default)]
struct Printer {
    text: Vec<u8>,
    indent: usize,
    /// Bodies that wait for the end of the line.
    here_documents: Vec<u8>,
}

impl Printer {
    fn collect(print: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut printer = Self::default();
        print(&mut printer);
        printer.flush_here_documents();
        printer.text
    }

    fn put(&mut self, text: impl AsRef<[u8]>) {
        self.text.extend_from_slice(text.as_ref());
    }

    fn put_all<const N: usize>(&mut self, pieces: [&[u8]; N]) {
        pieces.into_iter().for_each(|piece| self.put(piece));
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, separator: &str, print: impl Fn(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index > 0 { separator } else { "" });
            print(self, item);
        }
    }

    fn flush_here_documents(&mut self) {
        if !self.here_documents.is_empty() {
            self.text.push(b'\n');
            self.text.append(&mut self.here_documents);
        }
    }

    fn new_line(&mut self, start: &str) {
        self.flush_here_documents();
        self.put("\n");
        self.put(" ".repeat(self.indent.min(MOST_INDENT)));
        self.put(start);
    }

    fn terminate(&mut self) {
        if self.here_documents.is_empty() && !self.text.ends_with(b" &") {
            self.put(";");
        }
    }

    fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 4;
        self.new_line("");
        print(self);
        self.indent -= 4;
    }

    fn block(&mut self, list: &List, closer: &str) {
        self.indented(|printer| printer.list(list));
        self.terminate();
        self.new_line(closer);
    }

    fn list(&mut self, list: &List) {
        for (index, statement) in list.0.iter().enumerate() {
            if index > 0 && self.text.ends_with(b" &") {
                self.put(" ");
            } else if index > 0 {
                self.terminate();
                self.new_line("");
            }
            self.and_or(statement.and_or());
            self.put(if matches!(statement, Statement::Background(_)) { " &" } else { "" });
        }
    }

    fn and_or(&mut self, and_or: &AndOr) {
        self.pipeline(&and_or.first);
        for (connector, pipeline) in &and_or.rest {
            self.put(if *connector == Connector::And { " && " } else { " || " });
            self.pipeline(pipeline);
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        self.put(pipeline.timing.map_or("", |timing| if timing == Timing::Posix { "time -p " } else { "time " }));
        self.put(if pipeline.negated { "! " } else { "" });
        self.separated(&pipeline.stages, " | ", |printer, stage| printer.command(stage));
    }

    fn command(&mut self, command: &Command) {
        let start = self.text.len();
        self.command_kind(&command.kind);
        for redirect in &command.redirects {
            self.put(if self.text.len() > start { " " } else { "" });
            self.redirect(redirect);
        }
    }

    fn command_kind(&mut self, kind: &CommandKind) {
        match kind {
            CommandKind::Simple(simple) => {
                let assignments = simple.assignments.iter().map(|assignment| &assignment.source);
                self.separated(assignments.chain(simple.words.iter().map(|word| &word.source)), " ", Self::put);
            }
            CommandKind::Group(list) => self.braces(|printer| printer.list(list)),
            CommandKind::Subshell(list) => {
                self.put("( ");
                self.list(list);
                self.flush_here_documents();
                self.put(" )");
            }
            CommandKind::If { branches, otherwise } => self.if_command(branches, otherwise.as_ref()),
            CommandKind::While { until, condition, body } => {
                self.guard(if *until { "until " } else { "while " }, condition, " do");
                self.block(body, "done");
            }
            CommandKind::For(iteration) | CommandKind::Select(iteration) => {
                self.iteration_head(if matches!(kind, CommandKind::For(_)) { "for " } else { "select " }, iteration);
                self.put(";");
                self.new_line("do");
                self.block(&iteration.body, "done");
            }
            CommandKind::CountingFor { clauses, body } => {
                self.put("for ((");
                self.separated(clauses.iter(), "; ", |printer, clause| match clause.source.trim_ascii_start() {
                    b"" => printer.put("1"),
                    source => printer.put(source),
                });
                self.put("))");
                self.new_line("do");
                self.block(body, "done");
            }
            CommandKind::Case { subject, arms } => {
                self.put_all([b"case ", &subject.source, b" in "]);
                arms.iter().for_each(|arm| self.indented(|printer| printer.case_arm(arm)));
                self.new_line("esac");
            }
            CommandKind::Arithmetic(expression) => self.put_all([b"((", &expression.source, b"))"]),
            CommandKind::Condition(condition) => {
                self.put("[[ ");
                self.condition(condition);
                self.put(" ]]");
            }
            CommandKind::Function(function) => {
                self.put("function ");
                self.function(function);
            }
            CommandKind::Coprocess { name, body } => {
                self.put("coproc ");
                if !matches!(body.kind, CommandKind::Simple(_)) {
                    self.put_all([name.as_bytes(), b" "]);
                }
                self.command(body);
            }
        }
    }

    fn guard(&mut self, opener: &str, condition: &List, closer: &str) {
        self.put(opener);
        self.list(condition);
        self.terminate();
        self.flush_here_documents();
        self.put(closer);
    }

    /// Bash shows `elif` as an `if` nested in the `else`.
    fn if_command(&mut self, branches: &[(List, List)], otherwise: Option<&List>) {
        /// Past this, indentation would grow with the square of the script.
        const MOST_NESTED: usize = 32;
        let nests = branches.len() <= MOST_NESTED;
        for (index, (condition, body)) in branches.iter().enumerate() {
            if index > 0 && nests {
                self.indent += 4;
                self.new_line("");
            }
            self.guard(if index == 0 || nests { "if " } else { "" }, condition, " then");
            let is_last = index + 1 == branches.len();
            self.block(
                body,
                match () {
                    () if is_last && otherwise.is_none() => "fi",
                    () if is_last || nests => "else",
                    () => "elif ",
                },
            );
        }
        otherwise.into_iter().for_each(|list| self.block(list, "fi"));
        for _ in (1..branches.len()).filter(|_| nests) {
            self.indent -= 4;
            self.put(";");
            self.new_line("fi");
        }
    }

    fn iteration_head(&mut self, keyword: &str, iteration: &Iteration) {
        self.put_all([keyword.as_bytes(), iteration.variable.as_bytes(), b" in "]);
        match &iteration.words {
            Some(words) => self.separated(words, " ", |printer, word| printer.put(&word.source)),
            None => self.put("\"$@\""),
        }
    }

    fn case_arm(&mut self, arm: &CaseArm) {
        self.separated(&arm.patterns, " | ", |printer, (_, source)| printer.put(source));
        self.put(")");
        if arm.body.0.is_empty() {
            self.put("\n");
        } else {
            self.indented(|printer| printer.list(&arm.body));
        }
        self.new_line(match arm.ending {
            ArmEnding::Stop => ";;",
            ArmEnding::FallThrough => ";&",
            ArmEnding::KeepTesting => ";;&",
        });
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Any(operands) => self.separated(operands, " || ", Self::condition),
            Condition::All(operands) => self.separated(operands, " && ", Self::condition),
            Condition::Not(inner) => {
                self.put("! ");
                self.condition(inner);
            }
            Condition::Grouped(inner) => {
                self.put("( ");
                self.condition(inner);
                self.put(" )");
            }
            Condition::Unary(letter, word) => self.put_all([&[b'-', *letter, b' '], &word.source]),
            Condition::Binary(left, operator, right) => {
                self.put_all([&left.source, b" ", operator, b" ", &right.source])
            }
            Condition::Glob { subject, operator, source, .. } => {
                self.put_all([&subject.source, b" ", operator, b" ", source])
            }
            Condition::Regex(left, right) => self.put_all([&left.source, b" =~ ", &right.source]),
        }
    }

    fn function(&mut self, function: &Function) {
        self.put_all([&function.name.source, b" () "]);
        self.new_line("");
        self.braced_body(&function.body);
    }

    fn braced_body(&mut self, body: &Command) {
        match body.kind {
            CommandKind::Group(_) => self.command(body),
            _ => self.braces(|printer| printer.command(body)),
        }
    }

    fn braces(&mut self, print: impl FnOnce(&mut Self)) {
        self.put("{ ");
        self.indented(print);
        self.new_line("}");
    }

    fn redirect(&mut self, redirect: &Redirect) {
        match (&redirect.descriptor, &redirect.operator) {
            (Descriptor::Number(number), _) => self.put(number.to_string()),
            (Descriptor::Variable(name), _) => self.put_all([b"{", name, b"}"]),
            (Descriptor::Default, RedirectOperator::CopyInput) => self.put("0"),
            (Descriptor::Default, RedirectOperator::CopyOutput)
                if redirect.target.source.iter().all(u8::is_ascii_digit) =>
            {
                self.put("1")
            }
            (Descriptor::Default, _) => {}
        }
        self.put(match &redirect.operator {
            RedirectOperator::Read => "< ",
            RedirectOperator::Write => "> ",
            RedirectOperator::Clobber => ">| ",
            RedirectOperator::Append => ">> ",
            RedirectOperator::ReadWrite => "<> ",
            RedirectOperator::WriteBoth => "&> ",
            RedirectOperator::AppendBoth => "&>> ",
            RedirectOperator::CopyInput => "<&",
            RedirectOperator::CopyOutput => ">&",
            RedirectOperator::HereString => "<<< ",
            RedirectOperator::HereDocument { strip_tabs: true, .. } => "<<-",
            RedirectOperator::HereDocument { .. } => "<<",
        });
        self.put(&redirect.target.source);
        if let RedirectOperator::HereDocument { body, .. } = &redirect.operator
            && let Some(body) = body.get()
        {
            self.here_documents.extend([&body.source[..], &body.delimiter, b"\n"].concat());
        }
    }
}
