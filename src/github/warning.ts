import * as core from '@actions/core';
import { plainLine } from '../report/text.ts';

/** Handles a failure that costs one copy of the report. The step's result is about the cluster, and stays as it is. */
export function warn(what: string, remedy = ''): (error: Error) => undefined {
  return (error) => void core.warning(plainLine(`${what}: ${error.message.slice(0, 300)}. ${remedy}`.trim()));
}
