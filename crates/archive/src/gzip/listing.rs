//! The table of `gzip -l`.

use tenantbox_command::fs::Timestamp;
use tenantbox_command::{Context, Result};
use tenantbox_format::time;

use super::member::Summary;

#[derive(Default)]
pub struct Listing {
    pub is_verbose: bool,
    pub is_quiet: bool,
    pub rows: Vec<Summary>,
}

impl Listing {
    pub fn add(&mut self, context: &mut Context, summary: Summary, name: &[u8], modified: Timestamp) -> Result<()> {
        if self.rows.is_empty() && !self.is_quiet {
            let details = if self.is_verbose { "method  crc     date  time  " } else { "" };
            writeln!(context.stdout, "{details}{:>19} {:>19}  ratio uncompressed_name", "compressed", "uncompressed")?;
        }
        if self.is_verbose {
            let modified = time::at_nanoseconds(modified.0, &time::zone(context.env.get("TZ")));
            write!(context.stdout, "defla {:08x} ", summary.totals.crc)?;
            context.stdout.write(&time::strftime(b"%b %e %H:%M ", &modified))?;
        }
        self.rows.push(summary);
        print_sizes(context, &summary, name)
    }

    pub fn finish(&self, context: &mut Context) -> Result<()> {
        let ([_, .., last], false) = (&self.rows[..], self.is_quiet) else { return Ok(()) };
        // GNU leaves only the last file's header out of the total's ratio.
        let mut sum = *last;
        for row in &self.rows[..self.rows.len() - 1] {
            sum.totals.size += row.totals.size;
            sum.totals.packed_size += row.file_size();
        }
        context.stdout.write_repeated(b' ', if self.is_verbose { 28 } else { 0 })?;
        print_sizes(context, &sum, b"(totals)")
    }
}

fn print_sizes(context: &mut Context, summary: &Summary, name: &[u8]) -> Result<()> {
    write!(context.stdout, "{:19} {:19} {} ", summary.file_size(), summary.totals.size, summary.saving())?;
    context.stdout.write_line(name)
}
