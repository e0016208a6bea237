export type AgentOptions = object;
export type AgentTurn = object;
export type SessionOptions = object;
