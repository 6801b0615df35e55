import { parseImage } from '../../model/image.ts';
import { get, keysOf, textAt } from '../../model/json.ts';
import type { Fault, KubeObject, Manifest } from '../../model/object.ts';
import { printPath } from '../../model/path.ts';
import type { Variable } from '../../model/settings.ts';
import type { FieldSteps } from './variables-filler.ts';

/* What may be wrong with a field once it is filled. No message quotes a value, which may be secret. */

const DNS_LABEL = /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/;
/** These kinds allow more than a DNS name, as in `system:reader`. */
const FREELY_NAMED =
  /^(?:(?:Cluster)?Role(?:Binding)?|APIService|CertificateSigningRequest|CSIDriver|Event|IPAddress|PodDisruptionBudget)$/;
/** The server accepts many of these references whatever they hold, and the Pod then fails to start. */
const REFERENCE =
  /\.(?:(?:secret|serviceAccount|claim|service)Name|(?:(?:secret|configMap)(?:Key)?Ref|configMap|secret|service)\.name)$/;

export function isContainerImage(path: FieldSteps): boolean {
  return path.at(-1) === 'image' && /^(?:c|initC|ephemeralC)ontainers$/.test(String(path.at(-3)));
}

/** The reason continues a sentence. Outside a container, an `image` may be a URL, or empty for a default. */
export function imageProblem(text: string, path: FieldSteps): string | undefined {
  const isChecked = isContainerImage(path) || (path.at(-1) === 'image' && /[:@]$/.test(text));
  const parsed = isChecked ? parseImage(text) : undefined;
  return parsed && !parsed.ok
    ? parsed.error.replace('An expression in it may be unset', 'A variable may be empty')
    : undefined;
}

/** The reason continues a sentence. */
export function nameProblem(text: string, path: FieldSteps, { kind }: KubeObject): string | undefined {
  if (text === '') return undefined;
  const field = `.${path.join('.')}`;
  if (field === '.metadata.namespace') {
    const isValid = text.length <= 63 && DNS_LABEL.test(text);
    return isValid ? undefined : 'a namespace is at most 63 lower-case letters and digits, with "-" between them';
  }
  const isDnsName = field === '.metadata.name' ? !FREELY_NAMED.test(kind) : REFERENCE.test(field);
  if (!isDnsName || (text.length <= 253 && text.split('.').every((label) => DNS_LABEL.test(label)))) return undefined;
  return 'a name is at most 253 lower-case letters and digits, with "-" or "." between them';
}

const ONLY_PLACEHOLDER = /^\$\{([A-Za-z_]\w*)\}\s*$/;
/** How `${` starts in base64. */
const ENCODED_START = 'JH';

/** A Secret's values are masked, so nobody would see in the diff that one was never filled. */
export function unfilledSecretWarnings({ object, source }: Manifest, declared: ReadonlySet<string>): string[] {
  if (object.apiVersion !== 'v1' || object.kind !== 'Secret') return [];
  return ['data', 'stringData'].flatMap((field) =>
    keysOf(get(object, field)).flatMap((key) => {
      const text = textAt(object, field, key) ?? '';
      const isEncoded = field === 'data' && text.startsWith(ENCODED_START);
      const name = ONLY_PLACEHOLDER.exec(isEncoded ? Buffer.from(text, 'base64').toString() : text)?.[1];
      if (name === undefined || declared.has(name)) return [];
      // The placeholder itself is the Secret's value, and would be masked here too.
      const place = `${source.file}:${source.line}: \`${printPath([field, key])}\` of Secret ${object.metadata.name}`;
      return `${place} is only a placeholder for \`${name}\`, which is not in \`vars\` or \`secrets\`. Declare it, or the placeholder becomes the value.`;
    }),
  );
}

/** Hardly any random password starts like this. Base64 has `=` only at its end. */
const ENV_PAIR = /^(?:export )?[A-Z]{2}[A-Z\d_]{2,}=[^=]/;
/** As in a connection string or an LDAP name. */
const FURTHER_PAIR = /[;,& ] ?\w+=/;
const COMMENT_OR_SECTION = /^(?:#+ .*|\[[\w.-]+\])$/;

function startsFile(value: string): boolean {
  const isOnePair = ENV_PAIR.test(value) && !FURTHER_PAIR.test(value.slice(value.indexOf('=')));
  return isOnePair || COMMENT_OR_SECTION.test(value);
}

/** The further lines of such a file read as secrets of their own, which nothing uses. Masking would hide the loss. */
export function cutSecretFaults(secrets: readonly Variable[], usedNames: ReadonlySet<string>): Fault[] {
  return secrets.flatMap(({ name, value }, index) => {
    const next = secrets[index + 1];
    if (!next || !usedNames.has(name) || usedNames.has(next.name)) return [];
    // Whole values of this form then pass as the last lines, however many there are.
    if (!startsFile(value) || startsFile(next.value)) return [];
    return {
      message: `\`${name}\` in \`secrets\` looks like the first line of a file, and this set does not use the line after it. Pass a value of several lines as base64. If this value is whole, move it to the last line.`,
    };
  });
}
