/**
 * For each product, the factories that read its keys and build its sides. {@link io.drainer.app.product.Products} maps a
 * type's name to them.
 */
@NullMarked
package io.drainer.app.product;

import org.jspecify.annotations.NullMarked;
