// Turns Xvfb's frame buffer, a file in the XWD format, into a PNG. An image then needs no program for screenshots.
import { deflateSync } from "node:zlib";

/** Where the header has each of these, as 32 bits with the high byte first. */
const XWD = { headerBytes: 0, width: 16, height: 20, byteOrder: 28, bytesPerLine: 48, colours: 76 };
const XWD_COLOUR_BYTES = 12;
const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
/** 8 bits a channel, RGB, and the only compression, filtering and order that there are. */
const PIXEL_FORMAT = [8, 2, 0, 0, 0];

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** The screen must have a depth of 24, at which a pixel takes 4 bytes. */
export function pngOfXwd(xwd: Buffer): Buffer {
  const field = (name: keyof typeof XWD) => xwd.readUInt32BE(XWD[name]);
  const [width, height, bytesPerLine] = [field("width"), field("height"), field("bytesPerLine")];
  const pixels = xwd.subarray(field("headerBytes") + field("colours") * XWD_COLOUR_BYTES);
  const [red, green, blue] = field("byteOrder") === 0 ? [2, 1, 0] : [1, 2, 3];
  // Each row starts with the number of its filter, and 0 is none.
  const rows = Buffer.alloc(height * (1 + width * 3));
  for (let y = 0, to = 0; y < height; y++) {
    to++;
    for (let x = 0, from = y * bytesPerLine; x < width; x++, from += 4) {
      rows[to++] = pixels[from + red] ?? 0;
      rows[to++] = pixels[from + green] ?? 0;
      rows[to++] = pixels[from + blue] ?? 0;
    }
  }
  const header = Buffer.concat([uint32(width), uint32(height), Buffer.from(PIXEL_FORMAT)]);
  return Buffer.concat([
    SIGNATURE,
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.of()),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  const crc = body.reduce((sum, byte) => (CRC_TABLE[(sum ^ byte) & 0xff] ?? 0) ^ (sum >>> 8), -1);
  return Buffer.concat([uint32(data.length), body, uint32(~crc >>> 0)]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
