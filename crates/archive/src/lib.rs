//! Commands that dump, hash, encode and pack bytes.

mod base;
mod checksum;
mod deflate;
mod dump;
mod gzip;
mod tar;
mod transfer;
mod unpack;
mod zgrep;
mod zip;

use tenantbox_command::Command;

use crate::checksum::Algorithm;

pub const COMMANDS: &[Command] = &[
    Command::new("b2sum", checksum::b2sum),
    Command::new("base32", base::base32),
    Command::new("base64", base::base64),
    Command::new("basenc", base::basenc),
    Command::new("cksum", checksum::cksum),
    Command::new("gunzip", gzip::gunzip),
    Command::new("gzip", gzip::gzip),
    Command::new("hd", dump::hd),
    Command::new("hexdump", dump::hexdump),
    Command::new("md5sum", |context| checksum::sum(context, Algorithm::Md5)),
    Command::new("od", dump::od),
    Command::new("sha1sum", |context| checksum::sum(context, Algorithm::Sha1)),
    Command::new("sha224sum", |context| checksum::sum(context, Algorithm::Sha224)),
    Command::new("sha256sum", |context| checksum::sum(context, Algorithm::Sha256)),
    Command::new("sha384sum", |context| checksum::sum(context, Algorithm::Sha384)),
    Command::new("sha512sum", |context| checksum::sum(context, Algorithm::Sha512)),
    Command::new("shasum", checksum::shasum),
    Command::new("tar", tar::tar).failing_with(2),
    Command::new("unzip", zip::unzip).failing_with(10),
    Command::new("xxd", dump::xxd),
    Command::new("zcat", gzip::zcat),
    Command::new("zgrep", zgrep::zgrep).failing_with(2),
    Command::new("zip", zip::zip).failing_with(16),
    Command::new("zipinfo", zip::zipinfo).failing_with(10),
];

fn parse_integer<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}
