import { describeFailure } from '../../kube/http/reply.ts';
import { isFailedRead } from '../../kube/read.ts';
import { containersOf } from '../../model/containers.ts';
import { hookOf } from '../../model/hook.ts';
import { type ImageRecord, isSamePath, parseImage, splitImage } from '../../model/image.ts';
import { listNames } from '../../model/name-list.ts';
import { type Fault, identityOf, type Manifest, nameOf } from '../../model/object.ts';
import type { Deployed } from '../request.ts';
import { type ContainerMatch, deployedName, type ImageChoices, imageFromRule } from './images-match.ts';

/* The tags for a line of `images` that gives none. */

/** An image that is deployed, and that a container may take its tag from. */
type Candidate = Omit<ImageRecord, 'from'> & Partial<Pick<ImageRecord, 'from'>>;

interface LiveImages {
  /** By each container's `place`. Empty for an object that does not exist. */
  readonly images: ReadonlyMap<Manifest, ReadonlyMap<string, Candidate>>;
  readonly faults: readonly Fault[];
}

function isHook({ object, fromChart }: Manifest): boolean {
  return hookOf(object, fromChart) !== undefined;
}

function labelOf({ object }: Manifest): string {
  return nameOf(identityOf(object));
}

async function readLiveImages(manifests: readonly Manifest[], deployed: Deployed): Promise<LiveImages> {
  const reads = await deployed.readLive(manifests.map(({ object }) => object));
  const images = new Map<Manifest, Map<string, Candidate>>();
  const faults: Fault[] = [];
  for (const [index, manifest] of manifests.entries()) {
    const read = reads[index];
    if (read && isFailedRead(read)) {
      const message = `A line of \`images\` keeps the live tag of ${labelOf(manifest)}, which cannot be read: ${describeFailure(read.failure)}`;
      faults.push({ message, source: manifest.source });
    }
    const recorded = deployed.imagesOf(manifest.object);
    const candidates = new Map<string, Candidate>();
    for (const { place, image } of read?.state === 'found' ? containersOf(read.object) : []) {
      const record = recorded?.[place];
      const isRetagged = record && splitImage(record.image).repository === splitImage(image).repository;
      const found = { image, found: true, from: isRetagged ? record.from : undefined } as const;
      candidates.set(place, record?.image === image ? record : found);
    }
    images.set(manifest, candidates);
  }
  return { images, faults };
}

/** It is of one of the line's repositories, or of a mirror that an earlier line named. A fork has tags of its own. */
function suits({ image, from }: Candidate, match: ContainerMatch): boolean {
  const repositories = [match.rule?.to.repository, match.rule?.from.repository];
  const { repository } = splitImage(image);
  const isMirror = from === match.image.repository && isSamePath(from, repository);
  return isMirror || repositories.includes(repository);
}

/** The suitable candidate that most containers have. In a tie, the first. */
function commonest(candidates: Iterable<Candidate | undefined>, match: ContainerMatch): Candidate | undefined {
  const suitable = [...candidates].flatMap((candidate) => (candidate && suits(candidate, match) ? candidate : []));
  const groups = [...Map.groupBy(suitable, ({ image }) => splitImage(image).version).values()];
  return groups.sort((a, b) => b.length - a.length)[0]?.[0];
}

/** The tags that the whole set has of one line's repository. */
interface SetTags {
  readonly live?: Candidate;
  readonly recorded?: Candidate;
  /** Of the recorded ones, one that an apply was given. */
  readonly given?: Candidate;
}

function setTagsOf(match: ContainerMatch, live: LiveImages, deployed: Deployed): SetTags {
  const running = live.images.values().flatMap((images) => images.values());
  const records = Object.values(deployed.images).flatMap((images) => Object.values(images));
  const given = records.filter(({ found }) => !found);
  return { live: commonest(running, match), recorded: commonest(records, match), given: commonest(given, match) };
}

function findTag(match: ContainerMatch, set: SetTags, live: LiveImages, deployed: Deployed): Candidate | undefined {
  const { manifest, place } = match;
  const record = commonest([deployed.imagesOf(manifest.object)?.[place]], match);
  // A hook that took a tag set by hand would run again for that alone.
  if (isHook(manifest)) return record && !record.found ? record : (set.given ?? set.live ?? record ?? set.recorded);
  const inObject = live.images.get(manifest);
  const own = commonest([inObject?.get(place)], match);
  return own ?? record ?? commonest(inObject?.values() ?? [], match) ?? set.live ?? set.recorded;
}

/** Keeps the deployed spelling of the name too, so that nothing restarts. */
function imageWithTagOf(match: ContainerMatch, { image, found }: Candidate): ImageRecord {
  const { repository, version } = splitImage(image);
  const isSameRepository = repository === match.rule?.to.repository;
  const isSpelling = isSameRepository && !isHook(match.manifest);
  return { from: match.image.repository, image: isSpelling ? image : deployedName(match) + version, found };
}

function describeUndeployed(undeployed: readonly ContainerMatch[]): Pick<ImageChoices, 'notes' | 'faults'> {
  const notes: string[] = [];
  const faults: Fault[] = [];
  for (const [image, matches] of Map.groupBy(undeployed, (match) => imageFromRule(match).image)) {
    const names = listNames([...new Set(matches.map(({ manifest }) => labelOf(manifest)))]);
    const cause = `\`images\` gives no tag for ${names}, and none is deployed yet`;
    const message = `${cause}. The manifest's \`${image}\` cannot be pulled, so give a tag.`;
    if (parseImage(image).ok) notes.push(`${cause}, so the manifest's is used: \`${image}\`.`);
    else faults.push({ message, source: matches[0]?.manifest.source });
  }
  return { notes, faults };
}

/** Chooses for containers whose line has no tag. If a live object cannot be read, it chooses for none. */
export async function keepLiveTags(matches: readonly ContainerMatch[], deployed: Deployed): Promise<ImageChoices> {
  const workloads = new Set(matches.map(({ manifest }) => manifest).filter((manifest) => !isHook(manifest)));
  const live = await readLiveImages([...workloads], deployed);
  const chosen = new Map<ContainerMatch, ImageRecord>();
  if (live.faults.length > 0) return { chosen, notes: [], faults: live.faults };

  const setTags = new Map<ContainerMatch['rule'], SetTags>();
  const undeployed: ContainerMatch[] = [];
  for (const match of matches) {
    const set = setTags.get(match.rule) ?? setTagsOf(match, live, deployed);
    setTags.set(match.rule, set);
    const candidate = findTag(match, set, live, deployed);
    if (!candidate) undeployed.push(match);
    chosen.set(match, candidate ? imageWithTagOf(match, candidate) : imageFromRule(match));
  }
  return { chosen, ...describeUndeployed(undeployed) };
}
