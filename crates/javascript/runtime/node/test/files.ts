// `node --test`.
import { runScript } from "../../loader/compile";
import { find } from "../fs/names";
import { readdir } from "../fs/trees";
import { path } from "../path";
import { describeFile } from ".";

const SCRIPT = /\.[cm]?[jt]s$/;
const TEST_FILE = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.\w+$/;

function testFilesIn(folder: string): string[] {
  return (readdir(folder) as string[]).flatMap((name) => {
    const entry = path.join(folder, name);
    if (find(entry, false)?.isDirectory()) return name === "node_modules" ? [] : testFilesIn(entry);
    return SCRIPT.test(entry) && TEST_FILE.test(entry) ? [entry] : [];
  });
}

/** Unlike in Node, the files share one process. */
export async function runTestFiles(operands: string[]): Promise<void> {
  const expand = (operand: string) => (find(operand, true)?.isDirectory() ? testFilesIn(operand) : [operand]);
  for (const file of (operands.length > 0 ? operands : ["."]).flatMap(expand)) {
    await describeFile(file, async () => runScript(`import(${JSON.stringify(path.resolve(file))})`, "[test]"));
  }
}
