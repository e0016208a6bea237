import type { Chat, ChatItem } from "../state/chat.js";
import { report } from "../state/toasts.js";
import { Button } from "../ui/button.js";
import { useFollowEnd } from "../ui/hooks.js";
import { Alert, Empty, Pending, Spinner } from "../ui/states.js";
import { Prose } from "./prose.js";
import { ToolCall } from "./tool.js";

const SUGGESTIONS = ["Which region sold the most?", "Find the errors in the access log"];

function Item({ item, isLive }: { item: ChatItem; isLive: boolean }) {
  switch (item.type) {
    case "user":
      return <p class="question">{item.text}</p>;
    case "text":
      return <Prose text={item.text} />;
    case "toolCall":
      return <ToolCall use={item} isLive={isLive} />;
    case "error":
      return <Alert>{item.text}</Alert>;
    case "notice":
      return <p class="hint">{item.text}</p>;
  }
}

function Messages({ chat, items }: { chat: Chat; items: ChatItem[] }) {
  const isRunning = chat.job.isRunning.value;
  const turnStart = items.findLastIndex(({ type }) => type === "user");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
    <div class="messages" role="log" aria-label="Conversation" aria-busy={isRunning} tabIndex={0} {...useFollowEnd()}>
      {items.length === 0 && !isRunning && (
        <Empty icon="spark" title="Ask the agent">
          <p>It works in this tenant's sandbox. Its calls go on the timeline, where you can undo them.</p>
          {SUGGESTIONS.map((text) => (
            <Button key={text} onClick={() => chat.send(text)}>
              {text}
            </Button>
          ))}
        </Empty>
      )}
      {items.map((item, index) => (
        <Item key={index} item={item} isLive={isRunning && index > turnStart} />
      ))}
      {isRunning && (
        <p class="hint working">
          <Spinner /> Working
        </p>
      )}
    </div>
  );
}

function Composer({ chat }: { chat: Chat }) {
  const { draft, job } = chat;

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    chat.send(draft.value);
  }

  return (
    <div class="composer">
      <textarea
        aria-label="Message"
        placeholder="Ask about these files, or for a change"
        rows={2}
        value={draft.value}
        onInput={({ currentTarget }) => (draft.value = currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {job.isRunning.value ? (
        <Button icon="stop" label="Stop the agent" onClick={() => job.stop()} />
      ) : (
        <Button
          look="primary"
          icon="send"
          label="Send"
          isDisabled={!draft.value.trim()}
          onClick={() => chat.send(draft.value)}
        />
      )}
    </div>
  );
}

export function ChatPanel({ chat }: { chat: Chat }) {
  const items = chat.items.data.value;
  if (!items) return <Pending failure={chat.items.failure.value} retry={chat.items.load} />;
  return (
    <>
      <Messages chat={chat} items={items} />
      <Composer chat={chat} />
      <div class="footer">
        <p>{chat.model}</p>
        <Button
          look="quiet"
          isDisabled={items.length === 0 || chat.job.isRunning.value}
          onClick={() => chat.clear().catch(report)}
        >
          New chat
        </Button>
      </div>
    </>
  );
}
