// The part of a desktop's panel that shows tray icons, as it speaks over D-Bus.

import { require, until } from './system.mjs';

const { Message, Variant } = require('@jellybrick/dbus-next');

const WATCHER = 'org.kde.StatusNotifierWatcher';
const ITEM = 'org.kde.StatusNotifierItem';
const ITEM_PATH = '/StatusNotifierItem';

export class Panel {
  #item;

  static async start(desktop) {
    const panel = new Panel(desktop);
    desktop.bus.addMethodHandler((call) => panel.#answer(call));
    await desktop.bus.requestName(WATCHER, 0);
    return panel;
  }

  constructor(desktop) {
    this.desktop = desktop;
  }

  async labels() {
    return (await this.#entries()).map(({ label }) => label);
  }

  async choose(wanted) {
    const isWanted = ({ label, enabled }) => label === wanted && enabled;
    const { id } = await until(async () => (await this.#entries()).find(isWanted));
    await this.#menu('Event', 'isvu', id, 'clicked', new Variant('s', ''), 0);
  }

  clickIcon() {
    return this.#call(ITEM_PATH, `${ITEM}.Activate`, 'ii', 0, 0);
  }

  #answer(call) {
    const reply = (...value) => this.desktop.bus.send(Message.newMethodReturn(call, ...value));
    if (call.member === 'RegisterStatusNotifierItem') {
      this.#item = call.body[0];
      reply();
    } else if (call.member === 'GetAll') {
      reply('a{sv}', [{ IsStatusNotifierHostRegistered: new Variant('b', true) }]);
    } else {
      return false;
    }
    return true;
  }

  async #entries() {
    const [, [, , entries]] = await this.#menu('GetLayout', 'iias', 0, -1, []);
    return entries
      .map(({ value: [id, { label, enabled }] }) => ({
        id,
        label: label?.value,
        enabled: enabled?.value ?? true,
      }))
      .filter(({ label }) => label);
  }

  async #menu(method, ...rest) {
    const get = 'org.freedesktop.DBus.Properties.Get';
    const [path] = await this.#call(ITEM_PATH, get, 'ss', ITEM, 'Menu');
    return this.#call(path.value, `com.canonical.dbusmenu.${method}`, ...rest);
  }

  async #call(...call) {
    return this.desktop.call(await until(() => this.#item), ...call);
  }
}
