import { useEffect, useRef } from "react";
import { createRoot } from "react-dom/client";
import { Weir } from "../../client/index.ts";
import { Approvals } from "./pages/approvals.tsx";
import { Editor } from "./pages/editor.tsx";
import { InstancePage } from "./pages/instance.tsx";
import { Instances } from "./pages/instances.tsx";
import { Overview } from "./pages/overview.tsx";
import { Scopes } from "./pages/scopes.tsx";
import { WorkflowPage, Workflows } from "./pages/workflows.tsx";
import { Form, Input } from "./parts/forms.tsx";
import { Loaded, useLoad } from "./parts/loading.tsx";
import { addressOf, SessionContext, setKey, takeKeyFromAddress, useAddress, useKey } from "./session.ts";
import { Audit } from "./settings/audit.tsx";
import { Settings } from "./settings/settings.tsx";

const TABS = ["overview", "instances", "workflows", "approvals"];
const ADMIN_TABS = ["settings", "audit"];

const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function Page({ parts: [scope, tab = "overview", id] }: { parts: string[] }) {
  if (scope === undefined) return <Scopes />;
  if (tab === "instances") return id ? <InstancePage id={id} /> : <Instances />;
  if (tab === "workflows") return id ? <WorkflowPage name={id} /> : <Workflows />;
  const pages = new Map(
    Object.entries({
      overview: <Overview />,
      editor: <Editor />,
      approvals: <Approvals />,
      settings: <Settings />,
      audit: <Audit />,
    }),
  );
  return pages.get(tab) ?? <h1>There is no such page</h1>;
}

/** An assignee has no page but its inbox. */
function Inbox({ scopeId, ownScope }: { scopeId: string; ownScope?: string }) {
  useEffect(() => {
    if (!scopeId && ownScope) location.replace(addressOf([ownScope, "approvals"]));
  }, [scopeId, ownScope]);
  return scopeId ? <Approvals /> : null;
}

function Console({ weirKey }: { weirKey: string }) {
  const { parts } = useAddress();
  const [scopeId = "", tab = "overview"] = parts;
  const weir = new Weir({ url: location.origin, key: weirKey, bigints: true });
  const me = useLoad(
    async () => ({ caller: await weir.request("GET /v1/me", { query: { scope: scopeId } }), atMs: Date.now() }),
    [weirKey, scopeId],
    30_000,
  );
  const main = useRef<HTMLElement>(null);
  const title = [...parts.toReversed(), "Weir"].join(" · ");
  useEffect(() => {
    document.title = title;
    main.current?.focus({ preventScroll: true });
  }, [title]);
  const isAdmin = me.value?.caller.role === "admin" || me.value?.caller.role === "operator";
  const isAssignee = me.value?.caller.role === "assignee";
  const tabs = me.value === undefined || isAssignee ? [] : [...TABS, ...(isAdmin ? ADMIN_TABS : [])];
  return (
    <>
      <header>
        <a href="#/">
          <b>Weir</b>
          {scopeId && ` / ${scopeId}`}
        </a>
        <nav aria-label="Scope">
          {scopeId &&
            tabs.map((each) => (
              <a key={each} href={addressOf([scopeId, each])} aria-current={each === tab ? "page" : undefined}>
                {capitalized(each)}
              </a>
            ))}
        </nav>
        <button type="button" onClick={() => setKey(undefined)}>
          Sign out
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        <Loaded from={me}>
          {({ caller, atMs }) => (
            <SessionContext
              value={{
                weir,
                caller,
                isAdmin,
                scopeId,
                scope: weir.scope(scopeId),
                nowMs: () => Date.parse(caller.now) + Date.now() - atMs,
              }}
            >
              {isAssignee ? (
                <Inbox key={title} scopeId={scopeId} ownScope={caller.scope} />
              ) : (
                <Page key={title} parts={parts} />
              )}
            </SessionContext>
          )}
        </Loaded>
      </main>
    </>
  );
}

function App() {
  const weirKey = useKey();
  if (weirKey) return <Console weirKey={weirKey} />;
  async function signIn({ key = "" }: Record<string, string>) {
    await new Weir({ url: location.origin, key: key.trim() }).request("GET /v1/me");
    setKey(key.trim());
  }
  return (
    <main>
      <h1>Sign in to Weir</h1>
      <section>
        <Form action="Sign in" submit={signIn}>
          <Input label="Key or token" name="key" type="password" required />
        </Form>
      </section>
    </main>
  );
}

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);
const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
