// Where the graph's topics go. The same memory always gives the same picture.
//
// Forces on hundreds of topics make a hairball. So topics are first sorted into clusters by their links; each
// cluster is a disc with its best linked topic in the middle, and the discs are packed with the largest innermost.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 26;
const GAP = 30;
const LARGEST_CLUSTER = 45;
const ROUNDS = 12;

/** Each topic in turn joins the cluster that it has more links to than chance would give it (modularity). */
function clusters(nodes) {
  const strength = new Map(nodes.map((node) => [node, [...node.near.values()].reduce((a, b) => a + b, 0)]));
  const total = [...strength.values()].reduce((a, b) => a + b, 0);
  const home = new Map(nodes.map((node) => [node, { size: 1, strength: strength.get(node) }]));
  const linked = nodes.filter((node) => node.near.size);
  for (let round = 0; round < ROUNDS; round++) {
    for (const node of linked) {
      const own = strength.get(node);
      const move = (cluster, sign) => Object.assign(cluster, {
        size: cluster.size + sign, strength: cluster.strength + sign * own,
      });
      const pull = new Map([[move(home.get(node), -1), 0]]);
      for (const [other, weight] of node.near) pull.set(home.get(other), (pull.get(home.get(other)) ?? 0) + weight);
      const gain = (cluster) => pull.get(cluster) - (own * cluster.strength) / total;
      const open = [...pull.keys()].filter((cluster) => cluster.size < LARGEST_CLUSTER);
      home.set(node, move(open.reduce((best, each) => (gain(each) > gain(best) ? each : best)), 1));
    }
  }
  // What belongs with nothing is grouped by kind.
  const groups = Map.groupBy(nodes, (node) => (home.get(node).size > 1 ? home.get(node) : node.kind));
  return [...groups].map(([key, members]) => ({
    members: members.sort((a, b) => b.near.size - a.near.size),
    linked: typeof key !== "string",
  }));
}

const innermostFirst = (a, b) => b.linked - a.linked || b.members.length - a.members.length;

const spiral = (step, spacing, turn = 0) => ({
  x: spacing * Math.sqrt(step) * Math.cos(step * GOLDEN_ANGLE + turn),
  y: spacing * Math.sqrt(step) * Math.sin(step * GOLDEN_ANGLE + turn),
});

/** Sets `x`, `y` and `cluster` on nodes given largest first. `wide` is the frame's width over its height. */
export function arrange(nodes, wide) {
  const discs = [];
  for (const { members, linked } of clusters(nodes).sort(innermostFirst)) {
    const places = members.map((_, place) => spiral(place && place + 1, SPACING, discs.length));
    const radius = Math.hypot(places.at(-1).x, places.at(-1).y) + SPACING / 2;
    const isFree = ({ x, y }) => discs.every((d) => Math.hypot(d.x - x, d.y - y) > d.radius + radius + GAP);
    let centre;
    for (let step = 0; !centre || !isFree(centre); step++) {
      const { x, y } = spiral(step, SPACING / 2);
      centre = { x: x * Math.sqrt(wide), y: y / Math.sqrt(wide) };
    }
    const cluster = { ...centre, radius, linked };
    discs.push(cluster);
    members.forEach((node, place) => {
      Object.assign(node, { x: centre.x + places[place].x, y: centre.y + places[place].y, cluster });
    });
  }
  return discs;
}
