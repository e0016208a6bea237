//! The layouts that put several names on a line.

use tenantbox_command::{Budget, Context, Result, Writer};

use super::options::{Layout, Options};

const GAP: usize = 2;
const NARROWEST_COLUMN: usize = 1 + GAP;

pub struct Cell {
    pub text: Vec<u8>,
    pub width: usize,
}

pub fn print(context: &mut Context, cells: &[Cell], options: &Options) -> Result<()> {
    match options.layout {
        _ if cells.is_empty() => Ok(()),
        Layout::Commas => print_flowing(&mut context.stdout, cells, b',', options),
        _ if options.width == 0 => print_flowing(&mut context.stdout, cells, b' ', options),
        _ => print_grid(context, cells, options),
    }
}

fn print_flowing(output: &mut Writer, cells: &[Cell], separator: u8, options: &Options) -> Result<()> {
    let mut position = 0;
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            let fits = options.width == 0 || position + cell.width + GAP < options.width;
            output.write(&[separator, if fits { b' ' } else { options.terminator }])?;
            position = if fits { position + GAP } else { 0 };
        }
        output.write(&cell.text)?;
        position += cell.width;
    }
    output.write_byte(options.terminator)
}

fn print_grid(context: &mut Context, cells: &[Cell], options: &Options) -> Result<()> {
    let widths = column_widths(cells, options, context.budget)?;
    let rows = cells.len().div_ceil(widths.len());
    let tab_size = if options.colors.is_some() { 0 } else { options.tab_size };
    for row in 0..rows {
        let (first, stride) = if options.layout == Layout::Down { (row, rows) } else { (row * widths.len(), 1) };
        let (mut position, mut column_start) = (0, 0);
        for (cell, width) in cells[first..].iter().step_by(stride).zip(&widths) {
            indent(&mut context.stdout, position, column_start, tab_size)?;
            context.stdout.write(&cell.text)?;
            position = column_start + cell.width;
            column_start += width;
        }
        context.stdout.write_byte(options.terminator)?;
    }
    Ok(())
}

/// For as many columns as fit.
fn column_widths(cells: &[Cell], options: &Options, budget: &Budget) -> Result<Vec<usize>> {
    for count in (2..=options.width.div_ceil(NARROWEST_COLUMN).min(cells.len())).rev() {
        budget.poll()?;
        let rows = cells.len().div_ceil(count);
        let mut widths = vec![NARROWEST_COLUMN; count];
        for (index, cell) in cells.iter().enumerate() {
            let column = if options.layout == Layout::Down { index / rows } else { index % count };
            widths[column] = widths[column].max(cell.width + if column + 1 == count { 0 } else { GAP });
        }
        if widths.iter().sum::<usize>() < options.width || widths.iter().all(|&width| width == NARROWEST_COLUMN) {
            return Ok(widths);
        }
    }
    Ok(vec![0])
}

fn indent(output: &mut Writer, mut from: usize, to: usize, tab_size: usize) -> Result<()> {
    while from < to {
        let reaches_stop = tab_size > 0 && to / tab_size > (from + 1) / tab_size;
        output.write_byte(if reaches_stop { b'\t' } else { b' ' })?;
        from += if reaches_stop { tab_size - from % tab_size } else { 1 };
    }
    Ok(())
}
