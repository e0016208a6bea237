use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Status, Usage, fs, quote};
use tenantbox_format::size::{self, Base};

use crate::report::{Explain, for_each};
use crate::units::Unit;

/// Only bytes are limited, but a report needs a total.
pub const MOST_INODES: u64 = 1 << 24;
const MOUNT_POINTS: &[&[u8]] = &[b"/", b"/workspace"];

const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Show how full the file systems are, or those that hold the files.",
    &[
        ("-a, --all", "show all file systems, which is the default"),
        ("-B, --block-size=SIZE", "count in units of SIZE"),
        ("-h, --human-readable", "show sizes such as 1.5M, in powers of 1024"),
        ("-H, --si", "the same in powers of 1000"),
        ("-i, --inodes", "count files, not bytes"),
        ("-k", "count in units of 1K (the default)"),
        ("-l, --local", "show local file systems, which all are"),
        ("-m", "count in units of 1M"),
        ("--output[=FIELDS]", "show these of source, fstype, size, used, avail, pcent, file, target, itotal..."),
        ("-P, --portability", "use the headings of POSIX"),
        ("--total", "add a line of sums"),
        ("-t, --type=TYPE", "show only this type"),
        ("-T, --print-type", "show the type"),
        ("-x, --exclude-type=TYPE", "leave out this type"),
    ],
);

/// A field's name, heading and least width.
type Field = (&'static str, &'static str, usize);

const FIELDS: [Field; 12] = [
    ("source", "Filesystem", 14),
    ("fstype", "Type", 4),
    ("itotal", "Inodes", 5),
    ("iused", "IUsed", 5),
    ("iavail", "IFree", 5),
    ("ipcent", "IUse%", 4),
    ("size", "Size", 5),
    ("used", "Used", 5),
    ("avail", "Avail", 5),
    ("pcent", "Use%", 4),
    ("file", "File", 0),
    ("target", "Mounted on", 0),
];

struct Row {
    source: &'static str,
    kind: &'static str,
    file: String,
    usage: fs::Usage,
    most_inodes: u64,
}

pub fn file_system_type(usage: &fs::Usage) -> &'static str {
    if usage.mount_point == "/workspace" { "tenantbox" } else { "tmpfs" }
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let shorthands = [("-H", Unit::Human(Base::Decimal)), ("-k", Unit::KIBIBYTES), ("-m", Unit::blocks(1 << 20))];
    let unit = Unit::from_args(&args, &shorthands)?.unwrap_or(Unit::KIBIBYTES);
    let fields = fields(&args)?;
    let rows = rows(context, &args)?;
    if rows.is_empty() {
        return Ok(1);
    }
    let mut table = vec![fields.iter().map(|field| heading(field, &args, &unit)).collect::<Vec<_>>()];
    table.extend(rows.iter().map(|row| fields.iter().map(|field| row.cell(field.0, &unit)).collect()));
    let width = |(index, field): (usize, &Field)| table.iter().map(|line| line[index].len()).fold(field.2, usize::max);
    let widths: Vec<_> = fields.iter().enumerate().map(width).collect();
    for line in &table {
        let pad = |((cell, &width), field): ((&String, &usize), &Field)| match field.0 {
            "source" | "fstype" | "file" | "target" => format!("{cell:<width$}"),
            _ => format!("{cell:>width$}"),
        };
        let cells: Vec<_> = line.iter().zip(&widths).zip(&fields).map(pad).collect();
        context.stdout.write_line(cells.join(" ").trim_end().as_bytes())?;
    }
    Ok(0)
}

fn fields(args: &Args) -> Result<Vec<Field>> {
    let kind = if args.has("-T") { "fstype," } else { "" };
    let counts = if args.has("-i") { "itotal,iused,iavail,ipcent" } else { "size,used,avail,pcent" };
    let list = match args.values("--output").collect::<Vec<_>>().join(&b',') {
        _ if !args.has("--output") => format!("source,{kind}{counts},target").into_bytes(),
        list if list.is_empty() => return Ok(FIELDS.into()),
        list => list,
    };
    let mut fields = Vec::new();
    for name in list.split_str(",") {
        let complaint = |what| Error::usage(format_args!("option --output: field {} {what}", quote::curly(name)));
        let field = FIELDS.into_iter().find(|field| field.0.as_bytes() == name).ok_or_else(|| complaint("unknown"))?;
        if fields.contains(&field) {
            return Err(complaint("used more than once"));
        }
        fields.push(field);
    }
    Ok(fields)
}

fn rows(context: &mut Context, args: &Args) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let mut is_any_left_out = false;
    for_each(context, if args.operands.is_empty() { MOUNT_POINTS } else { &args.operands }, |context, path| {
        let usage = context.files.usage(path).about(path)?;
        let kind = file_system_type(&usage);
        let is_listed = |option| args.values(option).any(|listed| listed == kind.as_bytes());
        if is_listed("-x") || (args.has("-t") && !is_listed("-t")) {
            is_any_left_out = true;
        } else {
            let file = if args.operands.is_empty() { "-".into() } else { path.to_str_lossy().into() };
            rows.push(Row { source: kind, kind, file, usage, most_inodes: MOST_INODES });
        }
        Ok(())
    })?;
    if rows.is_empty() && is_any_left_out {
        return Err(Error::failed("no file systems processed"));
    }
    if args.has("--total") && !rows.is_empty() {
        let sum = |part: fn(&Row) -> u64| rows.iter().map(part).fold(0, u64::saturating_add);
        let usage = fs::Usage {
            mount_point: "-",
            used_bytes: sum(|row| row.usage.used_bytes),
            total_bytes: sum(|row| row.usage.total_bytes),
            inodes: sum(|row| row.usage.inodes),
        };
        rows.push(Row { source: "total", kind: "-", file: "-".into(), usage, most_inodes: sum(|row| row.most_inodes) });
    }
    Ok(rows)
}

fn heading(field: &Field, args: &Args, unit: &Unit) -> String {
    match (field.0, unit) {
        ("size", Unit::Blocks { bytes, .. }) if args.has("-P") => format!("{bytes}-blocks"),
        ("size", Unit::Blocks { bytes, .. }) => {
            let (base, suffix) = if bytes % 1024 == 0 { (Base::Binary, "") } else { (Base::Decimal, "B") };
            format!("{}{suffix}-blocks", size::human(*bytes, base).replace(".0", ""))
        }
        ("avail", Unit::Blocks { .. }) if !args.has("--output") => "Available".into(),
        ("pcent", Unit::Blocks { .. }) if args.has("-P") => "Capacity".into(),
        _ => field.1.into(),
    }
}

impl Row {
    fn cell(&self, field: &str, unit: &Unit) -> String {
        let fs::Usage { mount_point, used_bytes, total_bytes, inodes } = self.usage;
        let count = |number: u64| if matches!(unit, Unit::Human(_)) { unit.show(number) } else { number.to_string() };
        let percent = |used: u64, total: u64| format!("{}%", (u128::from(used) * 100).div_ceil(total.max(1).into()));
        match field {
            "source" => self.source.into(),
            "fstype" => self.kind.into(),
            "itotal" => count(self.most_inodes),
            "iused" => count(inodes),
            "iavail" => count(self.most_inodes.saturating_sub(inodes)),
            "ipcent" => percent(inodes, self.most_inodes),
            "size" => unit.show(total_bytes),
            "used" => unit.show(used_bytes),
            "avail" => unit.show(total_bytes.saturating_sub(used_bytes)),
            "pcent" => percent(used_bytes, total_bytes),
            "file" => self.file.clone(),
            _ => mount_point.into(),
        }
    }
}
