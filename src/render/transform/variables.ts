import { parseImageRules, splitImage } from '../../model/image.ts';
import { textAt } from '../../model/json.ts';
import { CRD, type Fault, identityOf, type KubeObject, type Manifest, typeOf } from '../../model/object.ts';
import { printPath, setAll } from '../../model/path.ts';
import { randomPaths } from '../../model/random/paths.ts';
import type { ManifestsRead } from '../files/reader.ts';
import { NoClusterError } from '../no-cluster.ts';
import type { RenderRequest } from '../request.ts';
import { unfilledSecretWarnings } from './variables-checks.ts';
import { Filler, hasVariables, type VariableInputs } from './variables-filler.ts';
import { type FilledObject, fillObject } from './variables-object.ts';
import { type KindSchema, schemaReader, typeBySchema } from './variables-types.ts';

const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';

function isOptedOut({ metadata }: KubeObject): boolean {
  return ['labels', 'annotations'].some((map) => textAt(metadata, map, SUBSTITUTE) === 'disabled');
}

function isEnabled({ object, isPublished }: Manifest): boolean {
  return !isPublished && !isOptedOut(object) && typeOf(identityOf(object)) !== CRD;
}

/** This needs no variable, since the mistake may be that the whole `secrets` input was left out. */
function withUnfilledWarnings(read: ManifestsRead, { vars, secrets }: VariableInputs): ManifestsRead {
  const declared = new Set([...vars, ...secrets].map(({ name }) => name));
  const warnings = read.manifests
    .filter(({ object }) => object.kind === 'Secret' && !isOptedOut(object))
    .flatMap((manifest) => unfilledSecretWarnings(manifest, declared));
  return warnings.length > 0 ? { ...read, warnings: [...(read.warnings ?? []), ...warnings] } : read;
}

/** Such an image does not have to be valid. */
function isReplacedLater(image: string, { images, usesRecordedImages }: RenderRequest): boolean {
  const { repository } = splitImage(image);
  return (
    usesRecordedImages === true || parseImageRules(images).rules.some(({ from }) => from.repository === repository)
  );
}

/** Helm does not say which values went into an image. */
function mayHoldVariable(image: string, request: RenderRequest): boolean {
  return (
    [...request.vars, ...request.secrets].some(({ value }) => image.includes(value)) && !isReplacedLater(image, request)
  );
}

/** If `render` has no cluster to ask for a schema, the error names the field that needs one. */
function explainSchemaError(error: unknown, { object, untyped }: FilledObject, { source }: Manifest): never {
  if (!(error instanceof NoClusterError)) throw error;
  const field = `\`${printPath(untyped[0]?.path ?? [])}\` of ${object.kind} ${object.metadata.name}`;
  const need = `${source.file}:${source.line}: The variable in ${field} may be a number or a boolean. Reading its schema`;
  throw new NoClusterError(need, error.reason);
}

function repeatedNameFaults({ vars, secrets }: VariableInputs): Fault[] {
  const given = [
    ...vars.map(({ name }) => ({ name, input: '`vars`' })),
    ...secrets.map(({ name }) => ({ name, input: '`secrets`' })),
  ];
  return [...Map.groupBy(given, ({ name }) => name)]
    .filter(([, lines]) => lines.length > 1)
    .map(([name, lines]) => {
      const inputs = [...new Set(lines.map(({ input }) => input))].join(' and ');
      return { message: `\`${name}\` is given more than once, in ${inputs}. Keep one line.` };
    });
}

/** A value that SOPS decrypted may hold a placeholder, and is as secret once that is filled. */
function filledSecretValues({ secretValues = [] }: ManifestsRead, inputs: VariableInputs): string[] {
  const filler = new Filler(inputs, secretValues);
  const place = { path: [], describe: () => '' };
  return secretValues.flatMap((value) => [value, filler.fill(value, place)]);
}

function withTypes({ object, untyped }: FilledObject, schema: KindSchema): KubeObject {
  const edits = untyped.map(({ path, text }) => ({ path, value: typeBySchema(text, schema, path) }));
  return setAll(object, edits) as KubeObject;
}

/** Fills the placeholders of `vars` and `secrets` in the repository's own manifests. */
export async function substituteVariables(read: ManifestsRead, request: RenderRequest): Promise<ManifestsRead> {
  if (!hasVariables(request)) return withUnfilledWarnings(read, request);
  const filler = new Filler(request, read.secretValues);
  // A twin has the same faults as its manifest, so they are not reported.
  const twinFiller = new Filler(request, read.secretValues);
  const schemaFaults = new Map<string, Fault>();
  const readSchema = schemaReader(read.manifests, request);
  const isReplaced = (image: string): boolean =>
    isReplacedLater(twinFiller.fill(image, { path: [], describe: () => '' }), request);

  const fillManifest = async (manifest: Manifest): Promise<Manifest> => {
    const { source } = manifest;
    const mayComeFromValues = (image: string): boolean =>
      Boolean(manifest.fromChart) && mayHoldVariable(image, request);
    const options = { source, isEnabled: isEnabled(manifest), mayComeFromValues, isReplaced };
    if (!options.isEnabled && !manifest.fromChart) return manifest;
    const filled = fillObject(manifest.object, filler, options);
    const found =
      filled.untyped.length > 0
        ? await readSchema(filled.object).catch((error) => explainSchemaError(error, filled, manifest))
        : undefined;
    if (found && !found.ok) {
      const { apiVersion } = filled.object;
      const message = `The schema of ${apiVersion}, which says whether a variable is a number or text, cannot be read: ${found.error}`;
      schemaFaults.set(apiVersion, { message, source });
    }
    const schema = found?.ok ? found.value : {};
    const object = withTypes(filled, schema);
    if (!manifest.twin) return { ...manifest, object };
    const twin = withTypes(fillObject(manifest.twin, twinFiller, options), schema);
    // A key on the way to a random field may have been filled.
    return { ...manifest, object, twin, random: randomPaths(object, twin) };
  };

  const manifests = await Promise.all(read.manifests.map(fillManifest));
  const substituted = {
    ...read,
    manifests,
    faults: [...read.faults, ...repeatedNameFaults(request), ...filler.faults, ...schemaFaults.values()],
    warnings: [...new Set([...(read.warnings ?? []), ...filler.warnings])],
    secretValues: [...new Set([...filledSecretValues(read, request), ...filler.secretValues])],
  };
  return withUnfilledWarnings(substituted, request);
}
