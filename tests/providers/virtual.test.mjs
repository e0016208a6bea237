import { providerContract } from "./contract.mjs";

providerContract({ provider: { name: "virtual" }, limitsMemory: true });
