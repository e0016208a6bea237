//! Formats that start with a signature.

use bstr::ByteSlice;
use tenantbox_format::time::{self, TimeZone};

use super::Format;

pub const UNKNOWN: &str = "application/octet-stream";

/// An offset, the signature there, a description and a MIME type.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (257, b"ustar  \0", "POSIX tar archive (GNU)", "application/x-tar"),
    (257, b"ustar\0", "POSIX tar archive", "application/x-tar"),
    (0, b"PK\x05\x06", "Zip archive data (empty)", "application/zip"),
    (0, b"\xfd7zXZ\0\0\x04", "XZ compressed data, checksum CRC64", "application/x-xz"),
    (0, b"\xfd7zXZ\0", "XZ compressed data", "application/x-xz"),
    (0, b"\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+), Dictionary ID: None", "application/zstd"),
    (0, b"7z\xbc\xaf\x27\x1c", "7-zip archive data, version 0.4", "application/x-7z-compressed"),
    (0, b"Rar!\x1a\x07", "RAR archive data", "application/x-rar"),
    (0, b"!<arch>\n", "current ar archive", "application/x-archive"),
    (0, b"\0asm\x01\0\0\0", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"),
    (0, b"\xca\xfe\xba\xbe", "compiled Java class data", "application/x-java-applet"),
    (0, b"MZ\x90\0", "MS-DOS executable", "application/x-dosexec"),
    (0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Composite Document File V2 Document", "application/x-ole-storage"),
    (0, b"PAR1", "Apache Parquet", UNKNOWN),
    (0, b"II*\0", "TIFF image data, little-endian", "image/tiff"),
    (0, b"MM\0*", "TIFF image data, big-endian", "image/tiff"),
    (0, b"\0\0\x01\0\x01\0", "MS Windows icon resource - 1 icon", "image/vnd.microsoft.icon"),
    (8, b"WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp"),
    (8, b"WAVEfmt ", "RIFF (little-endian) data, WAVE audio", "audio/x-wav"),
    (8, b"AVI LIST", "RIFF (little-endian) data, AVI", "video/x-msvideo"),
    (4, b"ftypisom", "ISO Media, MP4 Base Media v1 [ISO 14496-12:2003]", "video/mp4"),
    (4, b"ftypmp42", "ISO Media, MP4 v2 [ISO 14496-14]", "video/mp4"),
    (4, b"ftypqt", "ISO Media, Apple QuickTime movie", "video/quicktime"),
    (4, b"ftypavif", "ISO Media, AVIF Image", "image/avif"),
    (4, b"ftypheic", "ISO Media, HEIF Image HEVC Main or Main Still Picture Profile", "image/heic"),
    (0, b"\x1a\x45\xdf\xa3", "Matroska data", "video/x-matroska"),
    (0, b"ID3\x03", "Audio file with ID3 version 2.3.0", "audio/mpeg"),
    (0, b"ID3\x04", "Audio file with ID3 version 2.4.0", "audio/mpeg"),
    (0, b"OggS\0", "Ogg data", "audio/ogg"),
    (0, b"fLaC", "FLAC audio bitstream data", "audio/flac"),
    (0, b"wOFF", "Web Open Font Format, TrueType", "font/woff"),
    (0, b"wOF2", "Web Open Font Format (Version 2), TrueType", "font/woff2"),
    (0, b"OTTO\0", "OpenType font data", "application/vnd.ms-opentype"),
    (0, b"\xff\xfe\0\0", "Unicode text, UTF-32, little-endian", "text/plain"),
    (0, b"{\\rtf1", "Rich Text Format data, version 1, ANSI", "text/rtf"),
    (0, b"%!PS", "PostScript document text", "application/postscript"),
    (0, b"-----BEGIN CERTIFICATE-----", "PEM certificate", "text/plain"),
    (0, b"-----BEGIN RSA PRIVATE KEY-----", "PEM RSA private key", "text/plain"),
    (0, b"-----BEGIN OPENSSH PRIVATE KEY-----", "OpenSSH private key", "text/plain"),
    (0, b"<svg", SVG, "image/svg+xml"),
];
const SVG: &str = "SVG Scalable Vector Graphics image";

/// Numbers past the end of a short file read as zero.
#[derive(Clone, Copy)]
struct Header<'a>(&'a [u8]);

impl Header<'_> {
    fn byte(self, offset: usize) -> u32 {
        self.0.get(offset).map_or(0, |&byte| byte.into())
    }

    fn big_endian(self, offset: usize, length: usize) -> u32 {
        (offset..offset + length).fold(0, |number, offset| number << 8 | self.byte(offset))
    }

    fn little_endian(self, offset: usize, length: usize) -> u32 {
        (offset..offset + length).rfold(0, |number, offset| number << 8 | self.byte(offset))
    }
}

pub fn identify(bytes: &[u8], last_word: Option<u32>) -> Option<Format> {
    let header = Header(bytes);
    Some(match bytes {
        [0x1f, 0x8b, _, _, ..] => Format::new(gzip(header, last_word), "application/gzip"),
        [b'P', b'K', 3, 4, _, ..] => zip(header),
        [0xff, 0xd8, 0xff, _, ..] => Format::new(jpeg(header), "image/jpeg"),
        [0x7f, b'E', b'L', b'F', ..] => elf(header),
        [b'B', b'Z', b'h', level @ b'1'..=b'9', ..] => {
            Format::new(format!("bzip2 compressed data, block size = {}00k", char::from(*level)), "application/x-bzip2")
        }
        [b'G', b'I', b'F', b'8', version @ (b'7' | b'9'), b'a', ..] => {
            let (version, width, height) =
                (char::from(*version), header.little_endian(6, 2), header.little_endian(8, 2));
            Format::new(format!("GIF image data, version 8{version}a, {width} x {height}"), "image/gif")
        }
        [b'B', b'M', ..] if header.little_endian(14, 4) == 40 => {
            let [width, height, depth] =
                [(18, 4), (22, 4), (28, 2)].map(|(at, length)| header.little_endian(at, length));
            Format::new(format!("PC bitmap, Windows 3.x format, {width} x {height} x {depth}"), "image/bmp")
        }
        _ if bytes.starts_with(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") => Format::new(png(header), "image/png"),
        _ if bytes.starts_with(b"%PDF-") => Format::new(pdf(bytes), "application/pdf"),
        _ if bytes.starts_with(b"SQLite format 3\0") => Format::new(sqlite(header), "application/vnd.sqlite3"),
        _ if bytes.starts_with(b"<?xml") && bytes[..bytes.len().min(4096)].contains_str("<svg") => {
            Format::new(SVG, "image/svg+xml")
        }
        _ => {
            let is_there =
                |offset, signature| bytes.get(offset..).is_some_and(|rest: &[u8]| rest.starts_with(signature));
            let &(.., description, mime_type) = SIGNATURES.iter().find(|known| is_there(known.0, known.1))?;
            Format::new(description, mime_type)
        }
    })
}

fn gzip(header: Header, original_size: Option<u32>) -> String {
    let mut parts = vec!["gzip compressed data".to_string()];
    let has_plain_name = header.byte(3) & 0x0c == 0x08;
    let name = header.0.get(10..).filter(|_| has_plain_name).and_then(|rest| rest.split_str("\0").next());
    parts.extend(name.map(|name| format!("was \"{}\"", name.as_bstr())));
    let modified = Some(header.little_endian(4, 4)).filter(|&seconds| seconds > 0);
    let modified = modified.and_then(|seconds| time::at_seconds(seconds.into(), &TimeZone::UTC));
    parts.extend(modified.map(|time| format!("last modified: {}", time::strftime(b"%c", &time).as_bstr())));
    let notes = [(8, 2, "max compression"), (8, 4, "max speed"), (9, 3, "from Unix")];
    parts.extend(notes.iter().filter(|note| header.0.get(note.0) == Some(&note.1)).map(|note| note.2.to_string()));
    parts.extend(original_size.map(|size| format!("original size modulo 2^32 {size}")));
    parts.join(", ")
}

fn zip(header: Header) -> Format {
    const OFFICE: [(&str, &str, &str); 3] = [
        ("word/", "Word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        ("xl/", "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
        ("ppt/", "PowerPoint", "application/vnd.openxmlformats-officedocument.presentationml.presentation"),
    ];
    let bytes = header.0;
    let has_member = |name: &str| {
        bytes
            .find_iter(b"PK\x03\x04")
            .any(|start| bytes.get(start + 30..).is_some_and(|it| it.starts_with(name.as_bytes())))
    };
    if has_member("[Content_Types].xml")
        && let Some((_, program, mime_type)) = OFFICE.into_iter().find(|(directory, ..)| has_member(directory))
    {
        return Format::new(format!("Microsoft {program} 2007+"), mime_type);
    }
    let (major, minor) = (header.byte(4) / 10, header.byte(4) % 10);
    let method = if header.byte(8) == 0 { "store" } else { "deflate" };
    Format::new(
        format!("Zip archive data, at least v{major}.{minor} to extract, compression method={method}"),
        "application/zip",
    )
}

fn png(header: Header) -> String {
    let colors = match header.byte(25) {
        0 => " grayscale",
        2 => "/color RGB",
        3 => " colormap",
        4 => " gray+alpha",
        _ => "/color RGBA",
    };
    let (width, height, depth) = (header.big_endian(16, 4), header.big_endian(20, 4), header.byte(24));
    let interlacing = if header.byte(28) == 0 { "non-interlaced" } else { "interlaced" };
    format!("PNG image data, {width} x {height}, {depth}-bit{colors}, {interlacing}")
}

fn jpeg(header: Header) -> String {
    let mut description = String::from("JPEG image data");
    let short = |offset| header.big_endian(offset, 2);
    if header.0.get(6..11) == Some(b"JFIF\0") {
        let unit = ["aspect ratio", "resolution (DPI)", "resolution (DPCM)"][header.byte(13).min(2) as usize];
        let (major, minor, across, down, length) = (header.byte(11), header.byte(12), short(14), short(16), short(4));
        description +=
            &format!(", JFIF standard {major}.{minor:02}, {unit}, density {across}x{down}, segment length {length}");
    }
    let mut segment = 2;
    while header.byte(segment) == 0xff && !matches!(header.byte(segment + 1), 0xc0 | 0xc2) {
        segment += 2 + short(segment + 2) as usize;
    }
    if header.byte(segment) == 0xff {
        let process = if header.byte(segment + 1) == 0xc0 { "baseline" } else { "progressive" };
        let (precision, components) = (header.byte(segment + 4), header.byte(segment + 9));
        let (width, height) = (short(segment + 7), short(segment + 5));
        description += &format!(", {process}, precision {precision}, {width}x{height}, components {components}");
    }
    description
}

fn pdf(bytes: &[u8]) -> String {
    let version = bytes.get(5..8).unwrap_or_default().as_bstr();
    let count = bytes.split_once_str("/Count ").map(|(_, rest)| rest.iter().take_while(|byte| byte.is_ascii_digit()));
    let pages = count.map(|digits| format!(", {} pages", digits.map(|&digit| char::from(digit)).collect::<String>()));
    format!("PDF document, version {version}{}", pages.unwrap_or_default())
}

fn sqlite(header: Header) -> String {
    let [version, counter, pages, cookie, schema, valid_for] =
        [96, 24, 28, 40, 44, 92].map(|at| header.big_endian(at, 4));
    format!(
        "SQLite 3.x database, last written using SQLite version {version}, file counter {counter}, \
         database pages {pages}, cookie {cookie:#x}, schema {schema}, UTF-8, version-valid-for {valid_for}"
    )
}

fn elf(header: Header) -> Format {
    let (kind, mime_type) = match header.byte(16) {
        1 => ("relocatable", "application/x-object"),
        3 => ("shared object", "application/x-sharedlib"),
        _ => ("executable", "application/x-executable"),
    };
    let machine = match header.byte(18) {
        0x3e => ", x86-64, version 1 (SYSV)",
        0xb7 => ", ARM aarch64, version 1 (SYSV)",
        _ => "",
    };
    Format::new(format!("ELF {}-bit LSB {kind}{machine}", if header.byte(4) == 1 { 32 } else { 64 }), mime_type)
}
