import { isList, isMap, type Json } from '../model/json.ts';
import type { KubeObject } from '../model/object.ts';

function isImageKey(key: string): boolean {
  return key === 'image' || key === 'imageName' || (key.endsWith('Image') && /[a-z]Image$/.test(key));
}

function collect(value: Json | undefined, isImage: boolean, images: Set<string>): void {
  if (typeof value === 'string') {
    if (isImage) images.add(value);
  } else if (isList(value)) {
    for (const item of value) collect(item, false, images);
  } else if (isMap(value)) {
    for (const key in value) {
      // A custom resource may give an image in parts.
      const isPart = isImage && /^(?:registry|repository|name|tag|digest)$/.test(key);
      if (key !== 'openAPIV3Schema') collect(value[key], isPart || isImageKey(key), images);
    }
  }
}

/** The container images that objects of any kind name in their `spec`. */
export function imagesIn(objects: readonly KubeObject[]): string[] {
  const images = new Set<string>();
  for (const { spec } of objects) collect(spec, false, images);
  return [...images];
}
