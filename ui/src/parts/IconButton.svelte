<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import type { HTMLButtonAttributes } from 'svelte/elements';

  interface Props extends HTMLButtonAttributes {
    icon: LucideIcon;
    label: string;
    /** For a button that stays pressed. */
    on?: boolean;
  }

  let { icon: Icon, label, on, ...rest }: Props = $props();
</script>

<button
  type="button"
  class={['button quiet icon', { on }]}
  title={label}
  aria-label={label}
  aria-pressed={on}
  {...rest}
>
  <Icon size={17} />
</button>
