// MCP's streamable HTTP transport. The addon's service has the HTTP half, and hands each message over as an errand.
import type { Session } from "../../../index.js";
import { messageOf } from "../../error.js";
import { openHome } from "../../home.js";
import type { Errand, Message, ServerHandle } from "../serve/native.js";
import { ERROR_CODES, failure, McpServer, REVISIONS } from "./server.js";

/** It lasts only while it has errands. The service holds the session between them. */
interface Conversation {
  errands: number;
  opening: Promise<{ session: Session; server: McpServer }>;
}

export class McpErrands {
  readonly #conversations = new Map<string, Conversation>();
  /** By the errand's number. */
  readonly #departures = new Map<number, AbortController>();

  constructor(private readonly service: ServerHandle) {}

  take({ number, message }: Errand): void {
    if (!message) {
      this.#departures.get(number)?.abort();
    } else if (message.revision && !REVISIONS.includes(message.revision)) {
      const fault = `This server does not speak that revision of MCP. Use one of: ${REVISIONS.join(", ")}.`;
      this.service.refuse(number, JSON.stringify(failure(null, ERROR_CODES.invalidRequest, fault)));
    } else {
      this.#run(number, message);
    }
  }

  async #run(number: number, message: Message): Promise<void> {
    const departure = new AbortController();
    this.#departures.set(number, departure);
    const response = await this.#answer(number, message, departure.signal).catch((thrown) =>
      failure(null, ERROR_CODES.internal, messageOf(thrown)),
    );
    this.#departures.delete(number);
    this.service.respond(number, response && JSON.stringify(response));
  }

  async #answer(number: number, message: Message, departed: AbortSignal): Promise<object | undefined> {
    const key = message.conversation;
    const conversation = this.#conversations.get(key) ?? { errands: 0, opening: this.#open(number, message) };
    this.#conversations.set(key, conversation);
    conversation.errands++;
    try {
      const { server } = await conversation.opening;
      const notify = (notification: object) => this.service.notify(number, JSON.stringify(notification));
      return await server.receive(JSON.parse(message.json || "null"), notify, departed);
    } finally {
      if (--conversation.errands === 0) {
        this.#conversations.delete(key);
        await (await conversation.opening).session.close();
      }
    }
  }

  async #open(number: number, { tenantId, sessionId }: Message): Conversation["opening"] {
    const home = await openHome({ tenantId }, (request) => this.service.lendHome(request, number));
    const session = await home.openSession(sessionId);
    return { session, server: new McpServer(session.tools) };
  }
}
