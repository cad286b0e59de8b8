import type { Quality } from '../generated/engine';

const LAYOUT = 'layout';

/** What was last chosen for downloads and for the picker, kept from one author to the next. */
class Choices {
  /** Until they are chosen here, the settings apply. */
  folder: string | undefined = $state();
  quality: Quality | undefined = $state();
  #isTable = $state(localStorage.getItem(LAYOUT) === 'table');

  get isTable(): boolean {
    return this.#isTable;
  }

  set isTable(isTable: boolean) {
    this.#isTable = isTable;
    localStorage.setItem(LAYOUT, isTable ? 'table' : 'grid');
  }
}

export const choices = new Choices();
