// Bundles the action and the command line: node build.mjs [folder]
import { chmod, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const root = import.meta.dirname;
const outdir = resolve(process.argv[2] ?? join(root, 'dist'));

/**
 * Each package of the Actions toolkit loads its own undici, and needs it only to reach GitHub through a proxy. They get
 * this in its place: Node's own fetch, and the real undici once a request names a proxy.
 */
const LAZY_UNDICI = `
  export class ProxyAgent {
    constructor(options) { this.settings = options; }
  }
  export async function fetch(url, { dispatcher: proxy, ...options }) {
    if (!proxy) return globalThis.fetch(url, options);
    const { default: undici } = await import('undici');
    proxy.agent ??= new undici.ProxyAgent(proxy.settings);
    return undici.fetch(url, { ...options, dispatcher: proxy.agent });
  }`;

const lazyUndici = {
  name: 'lazy-undici',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^undici$/, namespace: 'file' }, ({ importer }) =>
      importer.includes('@actions') ? { path: 'undici', namespace: 'lazy' } : undefined,
    );
    onLoad({ filter: /^/, namespace: 'lazy' }, () => ({
      contents: LAZY_UNDICI,
      resolveDir: join(root, 'node_modules/@actions/github'),
    }));
  },
};

/**
 * To `import` a built-in module, Node reads every one of its exports, and some are getters that load a great deal:
 * `http.WebSocket` loads all of undici. Requiring it reads only what is used.
 */
const requiredBuiltins = {
  name: 'required-builtins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[\w:/]+$/, namespace: 'file' }, ({ path, kind }) =>
      isBuiltin(path) && kind === 'import-statement'
        ? { path: path.replace(/^(node:)?/, 'node:'), namespace: 'builtin', sideEffects: false }
        : undefined,
    );
    onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => ({ contents: `module.exports = require('${path}');` }));
  },
};

async function noticeOf(dir) {
  const { name, version, license } = JSON.parse(await readFile(join(root, dir, 'package.json'), 'utf8'));
  const files = (await readdir(join(root, dir))).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file)).sort();
  const texts = await Promise.all(files.map((file) => readFile(join(root, dir, file), 'utf8')));
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.replaceAll('\r', '').trim())].join('\n\n');
}

/** The licence of every package that has code in the bundle. */
async function licenses({ outputs }) {
  const files = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const packages = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = new Set(await Promise.all([...packages].map(noticeOf)));
  return `${[...notices].sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

const present = await readdir(outdir).catch(() => []);
if (present.some((file) => !/\.js$|^(licenses\.txt|package\.json)$/.test(file))) {
  throw new Error(`${outdir} holds more than an earlier bundle, and building would delete it.`);
}
await rm(outdir, { recursive: true, force: true });

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ['src/action.ts', 'src/cli.ts'],
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node24',
  // Less to parse at each start, while stack traces keep their names and lines stay short enough to print.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  plugins: [lazyUndici, requiredBuiltins],
  // CommonJS packages call `require`, which a module lacks.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
}).catch((error) => {
  // esbuild has already printed its own errors.
  if (!error.errors) throw error;
  process.exit(1);
});

await writeFile(join(outdir, 'licenses.txt'), await licenses(metafile));
// Outside a checkout, Node would otherwise parse each file as CommonJS first.
await writeFile(join(outdir, 'package.json'), '{ "type": "module" }\n');
await chmod(join(outdir, 'cli.js'), 0o755);
