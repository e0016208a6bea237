// Describes src/binding/service.rs.

export interface ServiceEngine {
  /** The request's progress is errands. Aborting it drains the service, and it resolves when that has stopped. */
  serve(request: number, settings: Settings): ServerHandle | null;
}

export interface Settings {
  token: string;
  listen: string;
  dataDir: string;
  /** JSON. */
  config: string;
  certificates: string | undefined;
  key: string | undefined;
  logLevel: string;
}

export interface ServerHandle {
  readonly url: string;
  /** Resolves to a handle on the errand's home, which must not be closed. */
  lendHome(request: number, errand: number): void;
  notify(errand: number, json: string): void;
  /** This or `refuse` must end each errand. */
  respond(errand: number, json: string | undefined): void;
  refuse(errand: number, json: string): void;
}

/** A request of MCP's that the service has admitted. With no message, the client of that earlier errand has gone. */
export interface Errand {
  number: number;
  message?: Message;
}

export interface Message {
  tenantId: string;
  sessionId: string;
  /** Request ids are unique within one. */
  conversation: string;
  revision: string | null;
  json: string;
}
