import { shown } from "../../../features/approvals/forms/display.ts";
import { Pages, Table, Time } from "../parts/display.tsx";
import { Loaded, useLoad } from "../parts/loading.tsx";
import { useAddress, useSession } from "../session.ts";

export function Audit() {
  const { scope } = useSession();
  const { cursor } = useAddress().query;
  return (
    <>
      <h1>Audit trail</h1>
      <section>
        <Loaded from={useLoad(() => scope.request("GET /audit", { query: { cursor, limit: 50 } }), [cursor])}>
          {(page) => (
            <>
              <Table
                rows={page.items}
                empty="Nothing has been changed."
                columns={{
                  When: ({ at }) => <Time at={at} />,
                  Who: ({ by }) => by,
                  Did: ({ action }) =>
                    action.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace("put ", "set "),
                  To: ({ details }) =>
                    Object.entries(details)
                      .map(([name, value]) => `${name} ${shown(value)}`)
                      .join(", "),
                }}
              />
              <Pages cursor={page.cursor} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}
