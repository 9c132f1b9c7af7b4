// Where the shelf is, and each book. Every address of the author's begins with the token.

const top = `/${location.pathname.split("/")[1]}`;

export const shelfAddress = `${top}/shelf/`;
export const onShelf = location.pathname === shelfAddress;
export const bookAddress = (key, page) => `${top}/books/${key}/#/${page}`;
