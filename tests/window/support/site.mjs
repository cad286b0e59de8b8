// The stand-in site, steered through the routes that tests/site/src/lib.rs lists.

import { program } from './system.mjs';

export class Site {
  static async start(desktop, options) {
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    const greeting = await desktop.start(program('reelkeep-site'), flags).greeting();
    return new Site(JSON.parse(greeting));
  }

  constructor({ url, authors }) {
    this.url = url;
    this.authors = authors;
    this.author = authors[0];
  }

  /** Newest first. */
  videos(author = this.author) {
    return this.#json('GET', `authors/${author.id}/videos`);
  }

  addAuthor(name, ordinary) {
    return this.#json('POST', 'authors', { name, ordinary });
  }

  publish(ordinary, author = this.author) {
    return this.#json('POST', `authors/${author.id}/publish`, { ordinary });
  }

  edit(video, fields) {
    return this.#json('PATCH', `videos/${video.id}`, fields);
  }

  behave(fields) {
    return this.#json('PATCH', 'behaviour', fields);
  }

  ban(ban) {
    return this.#send('POST', 'ban', ban);
  }

  lift() {
    return this.#send('DELETE', 'ban');
  }

  forgetRequests() {
    return this.#send('DELETE', 'requests');
  }

  /** The requests that count against the pace. */
  siteRequests() {
    return this.#json('GET', 'site-requests');
  }

  async requests(kind) {
    return (await this.#json('GET', 'requests')).filter((request) => request.kind === kind);
  }

  async media(video, quality) {
    const query = quality ? `?quality=${quality}` : '';
    const reply = await this.#send('GET', `videos/${video.id}/media${query}`);
    return Buffer.from(await reply.arrayBuffer());
  }

  async #json(...request) {
    return (await this.#send(...request)).json();
  }

  async #send(method, route, body) {
    const url = new URL(`/_control/${route}`, this.url);
    const reply = await fetch(url, { method, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${route}: ${await reply.text()}`);
    return reply;
  }
}
