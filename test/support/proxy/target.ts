/** The port of a server on loopback. These proxies forward nowhere else. */
export function loopbackPort(url: string): number {
  const { hostname, port } = new URL(url);
  if (hostname !== '127.0.0.1' || !port) throw new Error(`${url} is not a server on loopback.`);
  return Number(port);
}
