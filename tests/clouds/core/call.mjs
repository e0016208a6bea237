// One request and its answer: whole, as a stream or over a WebSocket. A fault acts here, so no protocol knows of one.
import { ensure, parseJson, shaped } from "./refusal.mjs";
import { CLOSING_FRAME, handshake, messageFrame, readMessages } from "./websocket.mjs";

export class Call {
  #response;
  #socket;
  #record;
  /** Cut the connection instead of answering. */
  drops = false;
  /** Say nothing, since an error will be sent in place of the answer. */
  isMuted = false;

  /** `record` is this request's entry in the stand-in's log. */
  constructor(record, response) {
    const { method, path, query, headers, body } = record;
    Object.assign(this, { method, path, query, headers, body });
    this.#record = record;
    this.#response = response;
    this.#socket = response.req.socket;
  }

  get bearer() {
    return /^Bearer (.*)/.exec(this.headers.authorization)?.[1];
  }

  get wantsWebSocket() {
    return this.headers.upgrade?.toLowerCase() === "websocket";
  }

  /** The JSON body, checked against `fields`. */
  json(fields) {
    ensure(this.headers["content-type"]?.startsWith("application/json"), 415, "The type must be application/json");
    return shaped(parseJson(this.body), fields);
  }

  /** Answers with bytes, with JSON or with nothing. */
  reply(status, content, headers = {}) {
    if (this.isMuted) return;
    if (this.drops || this.#record.status) return this.cut();
    const isBytes = Buffer.isBuffer(content);
    const response = this.#response;
    if (content !== undefined)
      response.setHeader("content-type", isBytes ? "application/octet-stream" : "application/json");
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    // Without `writeHead` the reply has its length, by which an SDK knows an empty one.
    response.statusCode = this.#record.status = status;
    response.end(isBytes ? content : JSON.stringify(content));
  }

  /** Closes the connection, after what was already sent, with no proper end. */
  cut() {
    if (this.isMuted) return;
    this.isMuted = true;
    this.#socket.write("", () => this.#socket.destroy());
  }

  stream(contentType, encode) {
    if (!this.isMuted) {
      this.#record.status = 200;
      this.#response.writeHead(200, { "content-type": contentType }).flushHeaders();
    }
    return this.#channel(this.#response, encode);
  }

  /** The log keeps what the client sends, in `messages`. */
  webSocket(encode = (message) => message, onMessage = () => {}) {
    ensure(this.wantsWebSocket, 426, "This route needs a WebSocket");
    if (!this.isMuted) {
      Object.assign(this.#record, { status: 101, messages: [] });
      this.#socket.write(handshake(this.headers));
      readMessages(this.#socket, (bytes) => {
        this.#record.messages.push(String(bytes));
        onMessage(bytes);
      });
    }
    return this.#channel(this.#socket, (message) => messageFrame(encode(message)), CLOSING_FRAME);
  }

  /** `output` is `send` for a command's own output: a drop comes after the first. `end` sends the last messages. */
  #channel(sink, encode, closing) {
    const isOpen = () => !this.isMuted && this.#socket.writable;
    const closed = new Promise((resolve) => sink.once("close", resolve));
    const send = (message) => {
      if (isOpen()) return Promise.race([closed, new Promise((resolve) => sink.write(encode(message), resolve))]);
    };
    return {
      send,
      output: async (message) => {
        await send(message);
        if (this.drops) this.cut();
      },
      end: (...messages) => {
        if (this.drops) return this.cut();
        messages.forEach(send);
        if (isOpen()) sink.end(closing);
      },
    };
  }
}
