// What each field is called. The names are in schemas/field_names.py, since a refusal uses them too.

import { term } from "./say.js";

export const fieldName = (name) => term("field", name);
