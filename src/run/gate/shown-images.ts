import { imagesIn } from '../../mask/images.ts';
import { type ImageReference, parseImageRules, splitImage } from '../../model/image.ts';
import { isChange, type Plan } from '../../model/plan.ts';
import { maskerOf } from '../masking.ts';
import type { Session } from '../session.ts';

/** A line with no tag gets one in the render. It matters here, because a line of `mask` hides an image with its tag. */
function renderedVersionOf(repository: string, { progress }: Session): string {
  const images = imagesIn(progress.rendered?.manifests.map(({ object }) => object) ?? []);
  return images.map(splitImage).find((image) => image.repository === repository)?.version ?? '';
}

/**
 * The images that the input `images` deploys, masked. A review is made of the masked plan, and is stored in a comment.
 * A part of an image may be secret, such as the account in a registry's name.
 */
export function shownImagesOf(session: Session, { objects }: Pick<Plan, 'objects'>): ImageReference[] {
  // A run with no change does not read the Secrets that masking needs.
  if (!objects.some(isChange)) return [];
  return parseImageRules(session.settings.images).rules.map(({ to }) => {
    const image = to.name + (to.version || renderedVersionOf(to.repository, session));
    return splitImage(maskerOf(session.run).image(image));
  });
}

export function shownRepositoriesOf(session: Session, plan: Pick<Plan, 'objects'>): string[] {
  return [...new Set(shownImagesOf(session, plan).map(({ repository }) => repository))];
}
