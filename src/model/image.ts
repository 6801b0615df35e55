import { err, ok, type Result } from './result.ts';

/* Image references as container runtimes read them (github.com/distribution/reference), and the `images` input. */

export interface ImageReference {
  /** As it was written, with no tag or digest: `nginx`. */
  readonly name: string;
  /** The same for every spelling of one name: `docker.io/library/nginx`. */
  readonly repository: string;
  /** All that follows the name: `:tag`, `@digest`, both, or nothing. */
  readonly version: string;
}

/** One line of the `images` input. */
export interface ImageRule {
  readonly line: string;
  /** The image that the manifests name. */
  readonly from: ImageReference;
  /** The image to deploy. With no version, it keeps the live one. */
  readonly to: ImageReference;
}

const DOCKER_HUB = 'docker.io';
const LONGEST_PATH = 255;

const HOST_LABEL = /^[a-z\d]([a-z\d-]*[a-z\d])?$/i;
const PATH_PART = /^[a-z\d]+(([._]|__|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
/** Such a name would be an official image of Docker Hub, which has none like these. */
const LIKE_A_TAG = /^(?:v?\d+(?:\.[\w.-]+)?|(?:sha-)?[a-f\d]{7,40}|latest)$/;
const DIGEST = /^(sha256:[a-f\d]{64}|sha384:[a-f\d]{96}|sha512:[a-f\d]{128})$/;

/** The first part of a name is a registry only if it could not be a user of Docker Hub. */
function locate(name: string): { registry: string; path: string } {
  const [first = '', ...rest] = name.split('/');
  const hasRegistry = rest.length > 0 && (first === 'localhost' || /[.:A-Z]/.test(first));
  const host = hasRegistry ? first.toLowerCase() : DOCKER_HUB;
  const registry = host === 'index.docker.io' ? DOCKER_HUB : host;
  const path = hasRegistry ? rest.join('/') : name;
  const isOfficial = registry === DOCKER_HUB && !path.includes('/');
  // A registry such as `Local` is known only by its capital letter, so it keeps that.
  const isOnlyCapitals = hasRegistry && first !== 'localhost' && !/[.:]/.test(first);
  return { registry: isOnlyCapitals ? first : registry, path: isOfficial ? `library/${path}` : path };
}

/** Takes any text, since a manifest may hold a placeholder such as `app:${TAG}` that `images` is to replace. */
export function splitImage(text: string): ImageReference {
  const [tagged = ''] = text.split('@', 1);
  const colon = tagged.indexOf(':', tagged.lastIndexOf('/') + 1);
  const name = colon < 0 ? tagged : tagged.slice(0, colon);
  const { registry, path } = locate(name);
  return { name, repository: `${registry}/${path}`, version: text.slice(name.length) };
}

/** Whether two repositories differ in nothing but their registry, as a mirror's does. */
export function isSamePath(a: string, b: string): boolean {
  const pathOf = (repository: string): string => locate(repository).path.replace(/^library\//, '');
  return pathOf(a) === pathOf(b);
}

function isRegistry(registry: string): boolean {
  const host = registry.replace(/:\d+$/, '');
  return /^\[[a-f\d:]+\]$/.test(host) || host.split('.').every((label) => HOST_LABEL.test(label));
}

function nameProblem(name: string): string | undefined {
  const { registry, path } = locate(name);
  if (name === '') return 'it names no repository. An expression in it may be unset';
  if (name.includes('://')) return 'an image is not a URL. Remove what comes before the registry';
  if (path.includes(':') || /:\D/.test(registry.replace(/^\[.*\]/, '')))
    return 'a port is a number, and a tag has no "/", as the name of a branch may';
  if (!isRegistry(registry)) return 'its registry is not a host name with an optional port';
  if (/[A-Z]/.test(path)) return 'a repository must be in lower case';
  if (path.split('/').includes('')) return 'a part of its repository is empty. An expression in it may be unset';
  if (/^[a-f\d]{64}$/.test(name)) return "that is an image's ID, and not its repository";
  if (path.length > LONGEST_PATH) return `a repository has at most ${LONGEST_PATH} characters`;
  if (path.split('/').every((part) => PATH_PART.test(part))) return undefined;
  return 'a repository is made of letters and digits, with ".", "_", "-" or "/" between them';
}

function versionProblem(version: string): string | undefined {
  const [tagged = '', ...digests] = version.split('@');
  const tag = tagged.slice(1);
  const digest = digests.join('@');
  if (tagged === ':') return 'its tag is empty. An expression in it may be unset';
  if (tagged && !TAG.test(tag))
    return 'a tag is at most 128 letters, digits, "_", "." or "-", and does not start with "." or "-"';
  if (digests.length === 0 || DIGEST.test(digest)) return undefined;
  if (/^(sha256:)?$/.test(digest)) return 'its digest is empty. An expression in it may be unset';
  return 'a digest is "sha256:" and 64 hexadecimal digits in lower case';
}

/** A reference that a runtime can pull, or why it is none. The reason continues a sentence. */
export function parseImage(text: string): Result<ImageReference> {
  const image = splitImage(text);
  const problem = nameProblem(image.name) ?? versionProblem(image.version);
  return problem ? err(problem) : ok(image);
}

/** The left side of `old=new` need not be a valid name, since it may be a placeholder such as `IMAGE`. */
export function parseImageRule(line: string): Result<ImageRule> {
  const [left = '', right = left, ...more] = line.split('=');
  if (line.includes(',')) return err('it has a comma. Write one image a line');
  if (/["'`]/.test(line)) return err('it has quotes, which a line of this input does not need');
  if (right.includes('$')) return err('a variable is not expanded here. Use an expression of the workflow');
  if (more.length > 0) return err('it has more than one "="');
  const to = parseImage(right);
  if (!to.ok) return to;
  if (line.includes('=') && LIKE_A_TAG.test(right))
    return err('what follows the "=" reads like a tag. A tag follows a ":"');
  const from = splitImage(left);
  if (from.name === '') return err('it names no image before the "=". An expression in it may be unset');
  if (line.includes('=') && from.version)
    return err('the image before the "=" matches every tag, so it takes no tag or digest');
  return ok({ line, from, to: to.value });
}

/** The valid lines of the input, and a message for each of the others. */
export function parseImageRules(lines: readonly string[]): { rules: ImageRule[]; errors: string[] } {
  const rules = new Map<string, ImageRule>();
  const errors: string[] = [];
  for (const line of lines) {
    const rule = parseImageRule(line);
    const earlier = rule.ok && rules.get(rule.value.from.repository);
    if (!rule.ok) errors.push(`\`${line}\` in \`images\` is not valid: ${rule.error}.`);
    else if (earlier)
      errors.push(
        `\`${earlier.line}\` and \`${line}\` in \`images\` are for the same repository. Keep one of the two.`,
      );
    else rules.set(rule.value.from.repository, rule.value);
  }
  return { rules: [...rules.values()], errors };
}

/** What `images` made of one container. The inventory stores it in this shape. */
export interface ImageRecord {
  /** The repository that the manifest names. */
  readonly from: string;
  readonly image: string;
  /** No apply was given this tag: a line without one found it in the cluster or in the manifest. */
  readonly found?: true;
}

/** Of one object, by each container's `place`. */
export type ObjectImages = Readonly<Record<string, ImageRecord>>;

/** Of a set, by each object's key. */
export type SetImages = Readonly<Record<string, ObjectImages>>;
