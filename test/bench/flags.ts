import { parseArgs } from 'node:util';
import { GOAL_DELAY } from './table.ts';

const USAGE = `Times the bundled action in turn with its peers, on one embedded control plane.

npm run bench -- [flags]
  --rows A,B     main (the default): plan, no-inventory, upgrade, install, large
                 extra: kustomize, helm, namespaces, wait, prune, crowded, growth
                 prometheus, which needs FIELDWISE_CORPUS
  --delay A,B    round trips to the cluster and to GitHub, in ms (${GOAL_DELAY},0)
  --repeats N    runs of each command (5)
  --slow N       runs of each command that takes many seconds (1 with a delay, 3 with none)
  --tools A,B    only these, of fieldwise, kubectl and helm
  --scale X      multiply the size of every workload, such as by 0.1 for a quick check
  --dist DIR     the bundle to time (dist)`;

export function refuse(message: string): never {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function number(flag: string, text: string, least: number): number {
  return text.trim() && Number(text) >= least ? Number(text) : refuse(`--${flag} takes numbers from ${least} up.`);
}

function parse() {
  const text = (value?: string) => ({ type: 'string', default: value }) as const;
  const options = { rows: text('main'), delay: text(`${GOAL_DELAY},0`), repeats: text('5'), scale: text('1') };
  try {
    return parseArgs({ options: { ...options, slow: text(), tools: text(), dist: text(), help: { type: 'boolean' } } })
      .values;
  } catch (error) {
    return refuse(error.message);
  }
}

export function readFlags() {
  const { rows, delay, repeats, slow, tools, scale, dist, help } = parse();
  if (help) {
    console.log(USAGE);
    process.exit(0);
  }
  return {
    rows: rows.split(','),
    delays: delay.split(',').map((text) => number('delay', text, 0)),
    repeats: number('repeats', repeats, 1),
    slow: slow ? number('slow', slow, 1) : undefined,
    tools: tools?.toLowerCase().split(','),
    scale: number('scale', scale, 0.01),
    dist,
  };
}
