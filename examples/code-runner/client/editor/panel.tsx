import { LANGUAGES } from "../../shared/protocol.js";
import { LANGUAGE_NAMES } from "../format.js";
import { MOD } from "../shortcuts.js";
import type { Runner } from "../state/runner.js";
import { Button, Keys } from "../ui/button.js";
import { TabPanel, Tabs } from "../ui/tabs.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";

const TABS = LANGUAGES.map((id) => ({ id, label: LANGUAGE_NAMES[id] }));

function ExamplePicker({ runner }: { runner: Runner }) {
  const language = runner.language.value;
  const examples = EXAMPLES[language];
  const shown = examples.find(({ code }) => code === runner.drafts[language].value);

  function pick(title: string) {
    const example = examples.find((example) => example.title === title);
    if (example) runner.edit({ language, code: example.code });
  }

  return (
    <select aria-label="Example" value={shown?.title ?? ""} onChange={(event) => pick(event.currentTarget.value)}>
      <option value="" disabled>
        Examples
      </option>
      {examples.map(({ title }) => (
        <option key={title}>{title}</option>
      ))}
    </select>
  );
}

export function EditorPanel({ runner }: { runner: Runner }) {
  const language = runner.language.value;
  const isRunning = runner.job.isRunning.value;
  return (
    <section class="panel editor" aria-label="Editor">
      <div class="bar">
        <Tabs name="language" label="Language" tabs={TABS} selected={runner.language} />
        <div class="actions">
          <ExamplePicker runner={runner} />
          <Button icon="stop" isDisabled={!isRunning} onClick={() => runner.job.stop()}>
            Stop
          </Button>
          <Button look="primary" icon="play" isDisabled={isRunning} onClick={() => runner.run()}>
            Run
          </Button>
        </div>
      </div>
      <TabPanel name="language" selected={runner.language}>
        <Editor language={language} draft={runner.drafts[language]} />
      </TabPanel>
      <p class="editor-hint" id="editor-hint">
        <span>
          <Keys keys={[MOD, "Enter"]} /> to run
        </span>
        <span>
          <Keys keys={["Esc"]} /> then <Keys keys={["Tab"]} /> to leave the editor
        </span>
      </p>
    </section>
  );
}
