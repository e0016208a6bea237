//! `column -J`.

use tenantbox_command::{Args, Error, Result, Writer};

use super::table::Table;

pub fn write(table: &Table, args: &Args, out: &mut Writer) -> Result<()> {
    check_names(table)?;
    let keys: Vec<_> =
        table.columns.iter().map(|column| column.name.unwrap_or_default().to_ascii_lowercase()).collect();
    out.write(b"{\n   ")?;
    write_string(&args.value("-n").unwrap_or(b"table").to_ascii_lowercase(), out)?;
    let mut before_row: &[u8] = b": [\n      {";
    table.for_each_row(|cells| {
        out.write(std::mem::replace(&mut before_row, b",{"))?;
        for (position, (column, key)) in table.columns.iter().zip(&keys).enumerate() {
            out.write(if position == 0 { b"\n         " } else { b",\n         " })?;
            write_string(key, out)?;
            out.write(b": ")?;
            match cells.get(column.field) {
                Some(cell) if !cell.is_empty() => write_string(cell, out)?,
                _ => out.write(b"null")?,
            }
        }
        out.write(b"\n      }")
    })?;
    out.write(b"\n   ]\n}\n")
}

fn check_names(table: &Table) -> Result<()> {
    let Some(unnamed) = table.columns.iter().find(|column| column.name.is_none()) else { return Ok(()) };
    // The original counts its lines from 2.
    let (mut line, number) = (1u64, unnamed.field + 1);
    table.for_each_row(|cells| {
        line += 1;
        if cells.len() < number {
            return Ok(());
        }
        Err(Error::failed(format_args!("line {line}: for JSON the name of the column {number} is required")))
    })
}

fn write_string(text: &[u8], out: &mut Writer) -> Result<()> {
    out.write_byte(b'"')?;
    for &byte in text {
        match byte {
            b'"' | b'\\' => out.write(&[b'\\', byte])?,
            b'\x08'..=b'\n' | b'\x0c' | b'\r' => out.write(&[b'\\', b"btnvfr"[usize::from(byte) - 8]])?,
            ..b' ' => write!(out, "\\u{byte:04x}")?,
            _ => out.write_byte(byte)?,
        }
    }
    out.write_byte(b'"')
}
