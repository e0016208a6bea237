// The clients of bench/service.mjs. Each has a session, and appends to a file that its tenant's other clients append to.
import { SandboxService } from "../dist/index.js";
import { time } from "./support.mjs";

const CLIENTS_PER_TENANT = 10;

export function addressOf(number) {
  return { userId: `tenant-${Math.floor(number / CLIENTS_PER_TENANT)}`, sessionId: `client-${number}` };
}

export async function write({ access, numbers, seconds }) {
  const services = numbers.map(() => new SandboxService(access));
  const sandboxes = await Promise.all(services.map((service, index) => service.connect(addressOf(numbers[index]))));
  const end = performance.now() + seconds * 1000;
  const reports = await Promise.all(sandboxes.map(([sandbox], index) => writeUntil(end, sandbox, numbers[index])));
  await Promise.all(services.map((service) => service.stop()));
  return reports;
}

async function writeUntil(end, sandbox, number) {
  const report = { number, written: [], times: [], errors: [] };
  const append = async (line) => {
    const { exitCode, stderr } = await sandbox.bash(`echo ${line} >> log`);
    if (exitCode !== 0) throw new Error(`Exit ${exitCode}: ${stderr}`);
    report.written.push(line);
  };
  for (let count = 0; performance.now() < end; count++) {
    await time(() => append(`${number}:${count}`)).then(
      (ms) => report.times.push(ms),
      (error) => report.errors.push(error.message),
    );
  }
  return report;
}
