import { parseExpressionPattern, parseFieldPattern, parseObjectPattern } from '../model/pattern.ts';
import { PROTECTED_KINDS, type Variable } from '../model/settings.ts';
import {
  among,
  boolean,
  choice,
  duration,
  either,
  type InputParser,
  list,
  matching,
  one,
  pairs,
  verbatim,
} from './parsers.ts';

export interface Option<T = unknown> {
  readonly parser: InputParser<T>;
  readonly description: string;
  /** As a user would write it. */
  readonly default?: string;
  /** Has no flag in the CLI. */
  readonly actionOnly?: true;
  /** Only these may stand in a file of many sets. One for the `run` cannot differ from set to set. */
  readonly describes?: 'set' | 'run';
}

/** What a user can ask for. `destroy` becomes a plan or an apply. */
export const COMMAND_NAMES = ['plan', 'apply', 'drift', 'render', 'destroy', 'status', 'suspend', 'resume'] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
/** Helm's rule for a release, which is stricter than those for a Secret's name and a field manager. */
export const SET_NAME = new RegExp(`^(?=.{1,53}$)${LABEL}(\\.${LABEL})*$`);
const NAMESPACE = new RegExp(`^(?=.{1,63}$)${LABEL}$`);
export const ENVIRONMENT_NAME = /^[A-Za-z0-9][\w.-]{0,62}$/;
/** The API server allows 128 printable characters. A comma or a leading dash means that a list was written wrongly. */
const MANAGER = /^(?!- )[^\p{C},]{1,128}$/u;

const filePath = one("a file's path", matching(/^\P{Cc}+$/u));
const paths = list('paths', matching(/^\P{Cc}+$/u));
const objects = list('Kind/name patterns such as Job/migrate-*', parseObjectPattern);
const expressions = list('"Kind/name expression" pairs such as "Database/* status.ready"', parseExpressionPattern);
const helmPairs = pairs('key=value pairs', matching(/^[^=\s-][^=]*=/), { secret: true });
const FIELDS = '"Kind/name path" patterns such as "Deployment/web .spec.replicas"';

function parseVariable(line: string): Variable | undefined {
  const [, name, value = ''] = /^([A-Za-z_]\w*)[ \t]*=[ \t]*(.*)$/s.exec(line) ?? [];
  return name ? { name, value } : undefined;
}

function parseSetNames(line: string): string[] | undefined {
  const names = line.split(',').flatMap((name) => name.trim() || []);
  return names.length > 0 ? names : undefined;
}

/** Every input of the action and flag of the CLI. A new one also needs a field in model/settings.ts, which inputs.ts fills. */
export const OPTIONS = {
  name: {
    parser: one(
      'at most 53 lower-case letters, digits, "-" and ".", with a letter or digit at each end',
      matching(SET_NAME),
    ),
    description: 'Names the set: its field manager `fieldwise/<name>`, inventory, comment and Helm release',
  },
  path: {
    parser: paths,
    describes: 'set',
    description: 'Files, folders or globs; `!` excludes. A folder with a kustomization or a `Chart.yaml` is built',
  },
  chart: {
    parser: one('an oci:// address, a name in chart-repo or a .tgz file', matching(/^[^\p{C}-]\P{C}*$/u)),
    describes: 'set',
    description: 'A published chart: `oci://…`, a name in `chart-repo`, or a `.tgz` file. `path` may then be empty',
  },
  'chart-repo': {
    // The address may hold a password.
    parser: one('an http://, https:// or oci:// address', matching(/^(?:https?|oci):\/\/\S+$/i), { secret: true }),
    describes: 'set',
    description: 'The address of the repository that has `chart`',
  },
  'chart-version': {
    parser: one("a chart's version on one line", matching(/^\P{C}+$/u)),
    describes: 'set',
    description: 'The exact version of `chart`',
  },
  config: {
    parser: filePath,
    description: 'A file of many sets. The default is `fieldwise.yaml`, unless you give `name`, `path` or `chart`',
  },
  environment: {
    parser: one('letters, digits, "-", "_" and ".", with a letter or digit first', matching(ENVIRONMENT_NAME)),
    description: 'One of the environments in `config`',
  },
  sets: {
    parser: list("sets' names, or *", parseSetNames),
    description: 'The sets of `config` to run. When empty or `*`, all',
  },
  command: {
    parser: choice(...COMMAND_NAMES),
    actionOnly: true,
    description: `${either(COMMAND_NAMES.map((name) => `\`${name}\``))}. When empty, the event decides`,
  },
  reason: {
    parser: one('one line of at most 500 characters', matching(/^\P{Cc}{1,500}$/u)),
    description: 'Why `suspend` stops automatic applies. Plans and refusals quote it',
  },
  ephemeral: {
    parser: boolean,
    default: 'false',
    actionOnly: true,
    description: 'Apply a copy in `namespace` while the pull request is open, and destroy it when that closes',
  },
  namespace: {
    parser: one(
      'at most 63 lower-case letters, digits and "-", with a letter or digit at each end',
      matching(NAMESPACE),
    ),
    describes: 'set',
    description: "Holds the inventory, and objects that name no namespace. When empty, the context's or `default`",
  },
  'create-namespace': {
    parser: boolean,
    default: 'false',
    describes: 'set',
    description: 'Create `namespace` if neither the cluster nor the render has it',
  },
  kubeconfig: {
    parser: verbatim,
    description: "A kubeconfig's content, raw or base64. When empty, `KUBECONFIG`, then `~/.kube/config`",
  },
  context: {
    parser: one("a context's name on one line", matching(/^\P{Cc}+$/u)),
    describes: 'run',
    description: "The kubeconfig's context. When empty, its current one",
  },
  values: { parser: paths, describes: 'set', description: 'Helm values files' },
  set: { parser: helmPairs, describes: 'set', description: 'Helm `key=value` pairs' },
  'set-string': { parser: helmPairs, describes: 'set', description: 'Helm `key=value` pairs whose values stay text' },
  'kustomize-flags': {
    parser: list('flags that start with -', matching(/^-\P{Cc}+$/u)),
    describes: 'set',
    description: 'More flags for `kustomize build`',
  },
  images: {
    parser: list('images such as repo:tag, repo@digest or old=new:tag', matching(/^\S+$/)),
    describes: 'set',
    description: '`repo:tag`, `repo@digest` or `old=new:tag`, for every source. A bare `repo` keeps the live tag',
  },
  vars: {
    parser: pairs('NAME=value pairs', parseVariable),
    describes: 'set',
    description: '`NAME=value` pairs that fill the placeholders in values and in your own manifests',
  },
  secrets: {
    parser: pairs('NAME=value pairs', parseVariable, { secret: true }),
    description: 'Like `vars`, and always masked',
  },
  'force-conflicts': {
    parser: boolean,
    describes: 'set',
    description: 'Take fields that other managers own. When empty, a merge or a push takes them and other runs do not',
  },
  'require-review': {
    parser: boolean,
    default: 'false',
    actionOnly: true,
    describes: 'run',
    description: "Refuse an automatic apply that would do what no pull request's plan showed",
  },
  'reviewed-plan': {
    parser: filePath,
    description: 'The `plan-file` of an earlier job. An apply that goes beyond it is refused',
  },
  'adopt-from': {
    parser: list("field managers' names", matching(MANAGER)),
    describes: 'set',
    description: 'Field managers whose fields the set inherits, such as the tool that deployed these objects before',
  },
  'ignore-fields': {
    parser: list(FIELDS, parseFieldPattern),
    describes: 'set',
    description: '`Kind/name path` patterns for fields that are set on creation, then left to others',
  },
  recreate: {
    parser: objects,
    describes: 'set',
    description: '`Kind/name` patterns that may be deleted and created when an immutable field changes',
  },
  only: { parser: objects, describes: 'set', description: '`Kind/name` patterns: touch nothing else' },
  prune: { parser: boolean, default: 'true', describes: 'set', description: 'Delete what has left the render' },
  'allow-delete': {
    parser: list(`protected kinds (${either(PROTECTED_KINDS)})`, among(PROTECTED_KINDS), { choices: PROTECTED_KINDS }),
    describes: 'set',
    description: 'Protected kinds that prune may delete',
  },
  wait: {
    parser: boolean,
    default: 'true',
    describes: 'set',
    description: 'Wait until what changed, or was left unhealthy before, is healthy',
  },
  'ready-when': {
    parser: expressions,
    describes: 'set',
    description: '`Kind/name expression`: such an object is healthy when the CEL expression is true',
  },
  'failed-when': {
    parser: expressions,
    describes: 'set',
    description: '`Kind/name expression`: such an object has failed when the CEL expression is true',
  },
  timeout: {
    parser: duration,
    default: '5m',
    describes: 'set',
    description: 'How long to wait, such as `90s`, `5m` or `1h30m`',
  },
  rollback: {
    parser: choice('on-error', 'on-unhealthy', 'never'),
    default: 'on-error',
    describes: 'set',
    description: '`on-error` (a write or a pre-hook failed), `on-unhealthy` (that, or the wait failed) or `never`',
  },
  mask: {
    // The likeliest mistake here is to give the secret value itself, and not its path.
    parser: list(FIELDS, parseFieldPattern, { secret: true }),
    describes: 'set',
    description: "`Kind/name path` patterns whose values are hidden like a Secret's",
  },
  comment: { parser: boolean, default: 'true', actionOnly: true, description: 'Keep one comment on the pull request' },
  'github-token': {
    parser: verbatim,
    actionOnly: true,
    description: 'The token that compares commits, and reads and writes the comment',
  },
} as const satisfies Record<string, Option>;

export type OptionName = keyof typeof OPTIONS;

export const OPTION_LIST = Object.entries(OPTIONS) as readonly (readonly [OptionName, Option])[];

/** These say what one set is made of, so a step that uses a file of many sets cannot give them. */
export const SOURCE_OPTIONS: readonly OptionName[] = [
  'path',
  'chart',
  'chart-repo',
  'chart-version',
  'values',
  'set',
  'set-string',
  'kustomize-flags',
];
