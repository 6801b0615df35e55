import type { Result } from '../model/outcome.ts';
import type { Session } from './session.ts';

/** A plan in which the inventory vouches for nothing and no hook is due. Any change that it finds is drift. */
export async function drift(session: Session): Promise<Result> {
  return { command: 'drift', subject: session.subject, plan: (await session.plan()).plan };
}
