import dagre from "@dagrejs/dagre";
import { useMemo } from "react";
import { fromJson, toJson } from "../../../base/json.ts";
import type { Graph } from "../../../language/graph.ts";
import { Badge, Table } from "./display.tsx";

const [WIDTH, HEIGHT] = [160, 42];
/** Past this a drawing is slow to lay out and too large to read. */
const MAX_DRAWN = 200;

function layOut({ nodes, edges }: Graph) {
  const layout = new dagre.graphlib.Graph({ multigraph: true }).setGraph({
    ranksep: 26,
    nodesep: 20,
    marginx: 4,
    marginy: 4,
  });
  for (const end of ["start", "end"]) layout.setNode(end, { width: 56, height: 24 });
  for (const { pointer } of nodes) layout.setNode(pointer, { width: WIDTH, height: HEIGHT });
  for (const [index, { from, to, label }] of edges.entries())
    layout.setEdge(from, to, label ? { width: label.length * 7, height: 14 } : {}, String(index));
  dagre.layout(layout);
  return layout;
}

export function Drawing({ graph, waiting }: { graph: Graph; waiting: readonly string[] }) {
  const text = toJson(graph);
  const layout = useMemo(
    () => (graph.nodes.length > MAX_DRAWN ? undefined : layOut(fromJson(text))),
    [text, graph.nodes.length],
  );
  const stateOf = ({ pointer, state }: Pick<Graph["nodes"][number], "pointer" | "state">) =>
    waiting.includes(pointer) ? "waiting" : state;
  if (layout === undefined) {
    const columns = {
      Task: ({ pointer }: Graph["nodes"][number]) => pointer,
      State: (node: Graph["nodes"][number]) => <Badge status={stateOf(node) ?? ""} />,
    };
    return (
      <div className="drawing scroll">
        <Table rows={graph.nodes.filter(stateOf)} columns={columns} empty="No task has run yet." />
      </div>
    );
  }
  const nodes = [...graph.nodes, ...["start", "end"].map((name) => ({ pointer: name, name, kind: "" }))];
  return (
    <div className="drawing scroll">
      <svg
        width={layout.graph().width}
        height={layout.graph().height}
        role="img"
        aria-label="The workflow, with the path taken"
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {[...graph.edges.entries()].map(([place, { from, to, label, isTaken }]) => {
          const { points = [], x, y = 0 } = layout.edge(from, to, String(place));
          return (
            <g key={place}>
              <polyline
                className={isTaken ? "taken" : undefined}
                points={points.map((point: { x: number; y: number }) => `${point.x},${point.y}`).join(" ")}
                markerEnd="url(#arrow)"
              />
              {label && (
                <text x={x} y={y + 4}>
                  {label}
                </text>
              )}
            </g>
          );
        })}
        {nodes.map((node) => {
          const { x = 0, y = 0, width, height } = layout.node(node.pointer);
          const state = stateOf(node);
          return (
            <g
              key={node.pointer}
              className={state === "waiting" ? "waiting-here" : state}
              transform={`translate(${x} ${y})`}
            >
              <title>{node.pointer}</title>
              <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={node.kind ? 6 : 12} />
              <text className="name" y={node.kind ? -3 : 4}>
                {node.name.length > 18 ? `${node.name.slice(0, 17)}…` : node.name}
              </text>
              <text y={13}>{[node.kind.slice(0, 12), state].filter(Boolean).join(" · ")}</text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}
