//! The encodings that `iconv` knows, each read and written a character at a time.

use encoding_rs::Encoding;

/// The names that `iconv -l` lists. Others are known too, since case and punctuation do not count.
pub const NAMES: &str = "ASCII BIG5 CP437 CP850 CP866 CP874 CP932 CP936 CP949 CP1250 CP1251 CP1252 CP1253 CP1254 \
    CP1255 CP1256 CP1257 CP1258 EUC-JP EUC-KR GB18030 GB2312 GBK ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 \
    ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 ISO-8859-9 ISO-8859-10 ISO-8859-13 ISO-8859-14 ISO-8859-15 \
    ISO-8859-16 KOI8-R KOI8-U LATIN1 LATIN2 LATIN9 MACINTOSH SHIFT_JIS UCS-2 UCS-2BE UCS-2LE UCS-4 UCS-4BE UCS-4LE \
    US-ASCII UTF-8 UTF-16 UTF-16BE UTF-16LE UTF-32 UTF-32BE UTF-32LE WINDOWS-1250 WINDOWS-1251 WINDOWS-1252 \
    WINDOWS-1253 WINDOWS-1254 WINDOWS-1255 WINDOWS-1256 WINDOWS-1257 WINDOWS-1258";

pub const BYTE_ORDER_MARK: char = '\u{feff}';

const CP437: &str = "\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
const CP850: &str = "\
    ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
    └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";

#[derive(Clone)]
pub enum Charset {
    Utf8,
    Wide(Wide),
    /// ASCII, and the character that each further byte stands for.
    Narrow(Vec<Option<char>>),
    /// ASCII, and sequences of up to four bytes.
    EastAsian(&'static Encoding),
}

/// UTF-16, UTF-32 and their forerunners.
#[derive(Clone, Copy)]
pub struct Wide {
    unit_bytes: usize,
    is_big_endian: bool,
    has_surrogates: bool,
    has_mark: bool,
}

pub enum Decoded {
    /// With its length in bytes.
    Character(char, usize),
    Invalid(usize),
    Incomplete,
}

impl Charset {
    pub fn utf16(is_big_endian: bool) -> Self {
        Self::Wide(Wide { unit_bytes: 2, is_big_endian, has_surrogates: true, has_mark: false })
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        let name: String = name
            .iter()
            .filter(|byte| byte.is_ascii_alphanumeric())
            .map(|byte| byte.to_ascii_lowercase() as char)
            .collect();
        let label = match name.as_str() {
            "utf8" => return Some(Self::Utf8),
            "ascii" | "usascii" | "us" | "ansix341968" => return Some(Self::Narrow(Vec::new())),
            "iso88591" | "latin1" | "l1" => {
                return Some(Self::Narrow((128..=255u8).map(|byte| Some(byte.into())).collect()));
            }
            "cp437" | "ibm437" | "437" => return Some(Self::Narrow(CP437.chars().map(Some).collect())),
            "cp850" | "ibm850" | "850" => return Some(Self::Narrow(CP850.chars().map(Some).collect())),
            "latin9" => "iso885915",
            "shiftjis" | "cp932" | "windows31j" => "sjis",
            "eucjp" => "euc-jp",
            "euckr" | "cp949" | "uhc" => "euc-kr",
            "cp936" | "euccn" => "gbk",
            "cp950" => "big5",
            "koi8r" => "koi8-r",
            "koi8u" => "koi8-u",
            "cp874" | "windows874" => "windows-874",
            _ => &name.replace("windows", "cp"),
        };
        let library_encoding =
            || Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible());
        let is_iso = name.starts_with("iso") || name.starts_with("latin");
        Wide::named(&name).map(Self::Wide).or_else(|| Some(Self::from_library(library_encoding()?, is_iso)))
    }

    /// The library follows the web's rules, by which the gaps of a Windows code page hold control characters, and
    /// ISO-8859-9 is such a code page.
    fn from_library(encoding: &'static Encoding, is_iso: bool) -> Self {
        if !encoding.is_single_byte() {
            return Self::EastAsian(encoding);
        }
        let character = |byte: u8| match byte {
            ..0xa0 if is_iso => Some(byte.into()),
            _ => decode_alone(encoding, &[byte]).filter(|character| !character.is_control()),
        };
        Self::Narrow((128..=255).map(character).collect())
    }

    pub fn extends_ascii(&self) -> bool {
        !matches!(self, Self::Wide(_))
    }

    pub fn has_mark(&self) -> bool {
        matches!(self, Self::Wide(Wide { has_mark: true, .. }))
    }

    /// Takes the byte order from the start of a text, if the name left it open. Returns the length of the mark.
    pub fn read_mark(&mut self, text: &[u8]) -> usize {
        let Self::Wide(wide @ Wide { has_mark: true, .. }) = self else { return 0 };
        let is_marked = |order: &Wide| matches!(order.decode(text), Decoded::Character(BYTE_ORDER_MARK, _));
        let marked = [false, true].map(|is_big_endian| Wide { is_big_endian, ..*wide }).into_iter().find(is_marked);
        marked.inspect(|marked| *wide = *marked).map_or(0, |marked| marked.unit_bytes)
    }

    /// The character that `text` starts with.
    #[inline]
    pub fn decode(&self, text: &[u8]) -> Decoded {
        match (self, text) {
            (_, []) => Decoded::Incomplete,
            (Self::Wide(wide), _) => wide.decode(text),
            (_, &[byte @ ..128, ..]) => Decoded::Character(byte.into(), 1),
            (Self::Utf8, [first, ..]) => match bstr::decode_utf8(text) {
                (Some(character), length) => Decoded::Character(character, length),
                (None, length) if length == text.len() && (0xc2..=0xf4).contains(first) => Decoded::Incomplete,
                (None, length) => Decoded::Invalid(length),
            },
            (Self::Narrow(upper_half), &[byte, ..]) => match upper_half.get(usize::from(byte) - 128) {
                Some(&Some(character)) => Decoded::Character(character, 1),
                _ => Decoded::Invalid(1),
            },
            (Self::EastAsian(encoding), _) => {
                let of_length = |length| Some(Decoded::Character(decode_alone(encoding, text.get(..length)?)?, length));
                let may_go_on = matches!(text, [_] | [0x8f, _] | [_, b'0'..=b'9'] | [_, b'0'..=b'9', _]);
                (1..=4).find_map(of_length).unwrap_or(if may_go_on { Decoded::Incomplete } else { Decoded::Invalid(1) })
            }
        }
    }

    pub fn encode_ascii(&self, text: &[u8], out: &mut Vec<u8>) {
        let Self::Wide(wide) = self else { return out.extend_from_slice(text) };
        let first = out.len() + if wide.is_big_endian { wide.unit_bytes - 1 } else { 0 };
        out.resize(out.len() + text.len() * wide.unit_bytes, 0);
        out.iter_mut().skip(first).step_by(wide.unit_bytes).zip(text).for_each(|(slot, &byte)| *slot = byte);
    }

    /// Says whether the encoding has the character.
    #[inline]
    pub fn encode(&self, character: char, out: &mut Vec<u8>) -> bool {
        match self {
            Self::Wide(wide) => return wide.encode(character, out),
            _ if character.is_ascii() => out.push(character as u8),
            Self::Utf8 => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            Self::Narrow(upper_half) => match upper_half.iter().position(|&entry| entry == Some(character)) {
                Some(index) => out.push(128 + index as u8),
                None => return false,
            },
            Self::EastAsian(encoding) => match encoding.encode(character.encode_utf8(&mut [0; 4])) {
                (bytes, _, false) => out.extend_from_slice(&bytes),
                _ => return false,
            },
        }
        true
    }
}

fn decode_alone(encoding: &'static Encoding, bytes: &[u8]) -> Option<char> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes)?.chars().next()
}

impl Wide {
    fn named(name: &str) -> Option<Self> {
        let family = name.strip_suffix("le").or(name.strip_suffix("be")).unwrap_or(name);
        let (unit_bytes, has_mark) = match family {
            "utf16" | "unicode" => (2, family == name),
            "utf32" => (4, family == name),
            "ucs2" => (2, false),
            "ucs4" => (4, false),
            _ => return None,
        };
        let is_big_endian = name.ends_with("be") || name == "ucs4";
        Some(Self { unit_bytes, is_big_endian, has_surrogates: family == "utf16", has_mark })
    }

    #[inline]
    fn unit(self, text: &[u8], index: usize) -> Option<u32> {
        let bytes = text.get(index * self.unit_bytes..(index + 1) * self.unit_bytes)?.iter();
        let append = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
        Some(if self.is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    }

    #[inline]
    fn decode(self, text: &[u8]) -> Decoded {
        let (code, length) = match (self.unit(text, 0), self.has_surrogates) {
            (None, _) => return Decoded::Incomplete,
            (Some(high @ 0xd800..0xdc00), true) => match self.unit(text, 1) {
                None => return Decoded::Incomplete,
                Some(low @ 0xdc00..0xe000) => (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 4),
                Some(_) => return Decoded::Invalid(2),
            },
            (Some(code), _) => (code, self.unit_bytes),
        };
        char::from_u32(code).map_or(Decoded::Invalid(length), |character| Decoded::Character(character, length))
    }

    #[inline]
    fn encode(self, character: char, out: &mut Vec<u8>) -> bool {
        let mut write = |unit: u32| match self.is_big_endian {
            true => out.extend_from_slice(&unit.to_be_bytes()[4 - self.unit_bytes..]),
            false => out.extend_from_slice(&unit.to_le_bytes()[..self.unit_bytes]),
        };
        if self.unit_bytes == 4 || character.len_utf16() == 1 {
            write(character.into());
        } else if self.has_surrogates {
            character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| write(unit.into()));
        } else {
            return false;
        }
        true
    }
}
