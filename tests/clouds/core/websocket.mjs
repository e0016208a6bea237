// The server's side of RFC 6455, without extensions.
import { createHash } from "node:crypto";

const [TEXT, BINARY, CLOSE, PING, PONG] = [1, 2, 8, 9, 10];

export const CLOSING_FRAME = frame(CLOSE, Buffer.from([0x03, 0xe8]));

export function handshake(headers) {
  const accept = createHash("sha1").update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`);
  const fields = ["Upgrade: websocket", "Connection: Upgrade", `Sec-WebSocket-Accept: ${accept.digest("base64")}`];
  return ["HTTP/1.1 101 Switching Protocols", ...fields, "", ""].join("\r\n");
}

export function messageFrame(message) {
  return frame(typeof message === "string" ? TEXT : BINARY, Buffer.from(message));
}

function frame(opcode, payload) {
  const size = Buffer.alloc(8);
  size.writeBigUInt64BE(BigInt(payload.length));
  const long = payload.length < 1 << 16 ? [126, ...size.subarray(6)] : [127, ...size];
  return Buffer.concat([Buffer.from([0x80 | opcode, ...(payload.length < 126 ? [payload.length] : long)]), payload]);
}

/** Gives the client's frame at the start of `bytes`, if all of it has come. */
function firstFrame(bytes) {
  const length = bytes[1] & 0x7f;
  const start = 6 + ({ 126: 2, 127: 8 }[length] ?? 0);
  if (bytes.length < start) return undefined;
  const end = start + (length < 126 ? length : length === 126 ? bytes.readUInt16BE(2) : bytes.readUIntBE(4, 6));
  if (bytes.length < end) return undefined;
  const payload = bytes.subarray(start, end).map((byte, index) => byte ^ bytes[start - 4 + (index % 4)]);
  return { isLast: bytes[0] >= 0x80, opcode: bytes[0] & 0x0f, payload, end };
}

/** Calls `onMessage` with each whole message's bytes, and answers pings and the close. */
export function readMessages(socket, onMessage) {
  let pending = Buffer.alloc(0);
  const pieces = [];
  socket.on("end", () => socket.end());
  socket.on("data", (bytes) => {
    pending = Buffer.concat([pending, bytes]);
    for (let next = firstFrame(pending); next; next = firstFrame(pending)) {
      pending = pending.subarray(next.end);
      if (next.opcode === CLOSE && socket.writable) socket.end(CLOSING_FRAME);
      if (next.opcode === PING && socket.writable) socket.write(frame(PONG, next.payload));
      if (next.opcode >= CLOSE) continue;
      pieces.push(next.payload);
      if (next.isLast) onMessage(Buffer.concat(pieces.splice(0)));
    }
  });
}
