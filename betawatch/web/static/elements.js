// Vue keeps the document in step with what the pages describe. A string only ever becomes text or an attribute's value.

export const { createApp, nextTick, shallowRef } = window.Vue;

/** Vue's `h`, with classes in the tag's name: `h("a.button", {href}, "text")`. What is false is left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const hasAttributes = children[0]?.constructor === Object && !window.Vue.isVNode(children[0]);
  const given = Object.entries(hasAttributes ? children.shift() : {}).filter(([, value]) => value !== false);
  const attributes = Object.fromEntries(given);
  if (classes.length || attributes.class) attributes.class = [classes, attributes.class];
  return window.Vue.h(tag, attributes, children);
}
