// What the package exports of the agent.
export {};
