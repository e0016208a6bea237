// Puts characters that the keyboard lacks on its spare keys, in X's own protocol. Left to itself, xdotool borrows a key
// for one keystroke: a busy program then looks that key up too late, and a capital such as É loses its case.
import { connect } from "node:net";
import { Failure } from "../protocol.js";
import { COOKIE_KIND, type Display } from "./display.js";

const [CHANGE_MAPPING, GET_MAPPING] = [100, 101];
const [FIRST_KEY, KEYS] = [8, 248];
const [ERROR, REPLY] = [0, 1];
const PACKET_BYTES = 32;
/** A character beyond Latin-1 has its code point plus this as its keysym. */
const UNICODE = 0x0100_0000;

/** Cuts the text into parts, and gives each once all of its characters have keys. */
export async function* typeableParts(display: Display, text: string): AsyncGenerator<string> {
  if (![...text].some(needsKey)) return yield text;
  const spare = spareKeys(await exchange(display, []));
  let [part, keys] = ["", new Map<string, number>()];
  const assignKeys = () => exchange(display, [...keys].map(changeMapping));
  for (const character of text) {
    if (needsKey(character) && !keys.has(character)) {
      if (keys.size === spare.length) {
        await assignKeys();
        yield part;
        [part, keys] = ["", new Map()];
      }
      keys.set(character, spare[keys.size] as number);
    }
    part += character;
  }
  await assignKeys();
  yield part;
}

const needsKey = (character: string) => character >= "\xa0";

/** Those with no symbol, or with one from an earlier call. The first stays empty, for xdotool to borrow. */
function spareKeys(mapping: Buffer): number[] {
  const bytesPerKey = mapping.readUInt8(1) * 4;
  const isCharacter = (keysym: number) => (keysym >= 0xa0 && keysym <= 0xff) || keysym >>> 24 === 1;
  const keys = Array.from({ length: KEYS }, (_, index) => FIRST_KEY + index).filter((_, index) => {
    const start = PACKET_BYTES + index * bytesPerKey;
    const [plain, shifted] = [mapping.readUInt32LE(start), mapping.readUInt32LE(start + 4)];
    return plain === shifted && (plain === 0 || isCharacter(plain));
  });
  if (keys.length > 1) return keys.slice(1);
  throw new Failure("UNSUPPORTED", "The desktop's keyboard has no spare key, so it can type only ASCII.");
}

/** The same symbol with Shift and without. */
function changeMapping([character, key]: [string, number]): Buffer {
  const code = character.codePointAt(0) as number;
  const keysym = Buffer.alloc(4);
  keysym.writeUInt32LE(code > 0xff ? UNICODE + code : code);
  return Buffer.concat([Buffer.of(CHANGE_MAPPING, 1, 4, 0, key, 2, 0, 0), keysym, keysym]);
}

/** Sends requests that have no reply, and gives the keyboard's mapping as it is after them. */
async function exchange({ socketPath, cookie }: Display, requests: Buffer[]): Promise<Buffer> {
  // Low byte first, version 11, and the cookie's kind padded to 4 bytes.
  const greeting = Buffer.of(0x6c, 0, 11, 0, 0, 0, COOKIE_KIND.length, 0, cookie.length, 0, 0, 0);
  const getMapping = Buffer.of(GET_MAPPING, 0, 2, 0, FIRST_KEY, KEYS, 0, 0);
  const socket = connect(socketPath);
  socket.write(Buffer.concat([greeting, Buffer.from(`${COOKIE_KIND}\0\0`), cookie, ...requests, getMapping]));
  let received = Buffer.of();
  for await (const piece of socket) {
    received = Buffer.concat([received, piece]);
    const answer = firstAnswer(received);
    if (answer?.[0] === REPLY) return answer;
    if (answer) break;
  }
  throw new Failure("PROVIDER_UNREACHABLE", "The desktop did not let its keyboard be changed. Try again.");
}

/** The first reply or error after the server's greeting, once it is whole. Events are passed over. */
function firstAnswer(received: Buffer): Buffer | undefined {
  if (received.length < 8) return undefined;
  for (let start = 8 + received.readUInt16LE(6) * 4; start + PACKET_BYTES <= received.length; start += PACKET_BYTES) {
    const packet = received.subarray(start);
    if (packet[0] === ERROR) return packet;
    if (packet[0] === REPLY) return packet.length >= PACKET_BYTES + packet.readUInt32LE(4) * 4 ? packet : undefined;
  }
  return undefined;
}
